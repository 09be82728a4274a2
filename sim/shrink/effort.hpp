#pragma once

#include <cstdint>

#include "kernel/outcome.hpp"

namespace heddle::detail {

/// What a run has cost, in steps, for budgets that must not depend on real time. Unwinding a task
/// after a failure costs as much as many steps, and a run that had to be killed uses up any budget.
inline std::uint64_t effort_of(const Outcome& outcome) {
  if (outcome.over_limit) return std::uint64_t{1} << 48;
  return outcome.steps + (outcome.failed() ? 100 * outcome.tasks.size() : 0);
}

}  // namespace heddle::detail
