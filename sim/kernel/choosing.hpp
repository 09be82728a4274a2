// The choices of a run other than its steps. Each asks the strategy and records the answer. Once
// the run has ended, every answer is 0.
#pragma once

#include <cstdint>
#include <optional>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// A value from 0 to `bound`.
std::uint64_t choose_value(Execution& run, ChoiceKind kind, std::uint64_t bound);

/// Which of `count` waiters or events goes first, from 0. Among fewer than two there is no choice.
std::uint64_t choose_among(Execution& run, std::uint64_t count);

/// How hard the fault strikes, from 1 to `bound`, or 0 if it does not.
std::uint64_t choose_fault(Execution& run, FaultOffer offer, std::uint64_t bound);

/// How long the current task is held up, from 0 to `bound`. A 0 is not recorded.
std::uint64_t choose_stall(Execution& run, std::optional<double> chance, std::uint64_t bound);

/// Which of `older` stores the current step takes, from 1, or 0 for the latest, which is not
/// recorded.
std::uint64_t choose_stale(Execution& run, std::uint64_t older);

/// Whether the current operation ends for no reason. Never twice in a row in one task, so that a
/// retry loop ends.
bool choose_spurious(Execution& run);

}  // namespace heddle::detail
