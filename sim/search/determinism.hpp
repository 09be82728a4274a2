#pragma once

#include <string>

#include "runner/runner.hpp"

namespace heddle::detail {

/// Runs the choices of `first` again, and says where the program did something else; "" if nowhere.
std::string find_nondeterminism(Runner& runner, const Outcome& first);

/// The message for a program that did something else at `step`, and has changed those files.
std::string not_deterministic(std::uint64_t step, const std::string& difference,
                              const std::vector<std::string>& changed_files);

}  // namespace heddle::detail
