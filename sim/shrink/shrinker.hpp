#pragma once

#include <cstdint>

#include "search/runner.hpp"

namespace heddle::detail {

/// Whether a simpler failure of the same property is still the same bug. It may make runs.
using Likeness = std::function<bool(const Outcome&)>;

/// The simplest run that it can find, in at most `runs` runs, in which the same property fails.
/// Simpler means fewer faults, then smaller values, then fewer preemptions, then fewer steps.
Outcome shrink(Runner& runner, Outcome failure, std::uint64_t runs, const Likeness& is_alike = {});

}  // namespace heddle::detail
