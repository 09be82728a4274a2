// Finds the steps of a run that could have happened in the other order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "strategies/footprint.hpp"

namespace heddle::detail {

/// Called for each race: to reverse it, one of `initials` must go first in place of step `step`.
using RaceHandler = std::function<void(std::size_t step, std::span<const TaskId> initials)>;

/// Reports the races whose later step is `first_new` or after it. This is the source-set method of
/// Abdulla et al. (2014), extended to steps that wait at a gate.
void find_races(std::span<const TrackedStep> steps, std::size_t first_new,
                const RaceHandler& handler);

}  // namespace heddle::detail
