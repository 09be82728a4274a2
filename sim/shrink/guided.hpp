#pragma once

#include <cstdint>

#include "search/runner.hpp"
#include "shrink/plan.hpp"

namespace heddle::detail {

/// Runs the program, following `plan` as far as it fits and making the dullest choices elsewhere.
/// The run is stopped after `most_steps`.
const Outcome& run_guided(Runner& runner, const Plan& plan, std::uint64_t most_steps = UINT64_MAX);

}  // namespace heddle::detail
