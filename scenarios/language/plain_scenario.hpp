// Writes what `explore` did in one run as a scenario that explores nothing.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/journal.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

std::string call_step_text(const OperationSpec& operation, const std::vector<Value>& arguments);
std::string sleep_step_text(Clock::duration span);

/// A file that stands alone: its row, its includes and `--with` are written in, and each `explore`
/// is an `attempt` of its `steps`. "" if there are none.
std::string plain_scenario(const Scenario& scenario, std::span<const ExploredStep> steps);

}  // namespace heddle::detail
