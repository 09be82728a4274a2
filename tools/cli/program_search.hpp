#pragma once

#include <string>
#include <vector>

#include "supervision/supervision.hpp"

namespace heddle::detail {

/// The search of a program that was built with heddle-cc, or of a script that starts one.
SupervisedWork search_of_program(const std::vector<std::string>& command, Variables variables,
                                 const ProcessLimits& limits);

}  // namespace heddle::detail
