#pragma once

#include <cstdint>

#include "runner/runner.hpp"

namespace heddle::detail {

/// Whether a simpler failure of the same property is still the same bug. It may make runs.
using SameBug = std::function<bool(const Outcome&)>;

struct ShrunkOutcome : Outcome {
  bool budget_ran_out = false;  ///< The shrinker had more to try. Never with a budget of 0.
};

/// The simplest run that it can find, in at most `runs` runs, in which the same property fails.
/// Simpler means fewer faults, then smaller values, then fewer preemptions, then fewer steps.
ShrunkOutcome shrink(Runner& runner, Outcome failure, std::uint64_t runs,
                     const SameBug& is_same_bug = {});

}  // namespace heddle::detail
