#pragma once

#include <optional>
#include <vector>

#include "runner/runner.hpp"

namespace heddle::detail {

/// The choices of a run that passes, and that comes from `failure` by changing one decision.
/// Nothing if no such run turns up.
std::optional<std::vector<Choice>> nearest_pass(Runner& runner, const Outcome& failure);

}  // namespace heddle::detail
