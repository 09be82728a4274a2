#pragma once

#include <cstdint>

#include "search/runner.hpp"

namespace heddle::detail {

/// The simplest run that it can find, in at most `runs` runs, in which the same property fails.
/// Simpler means fewer faults, then smaller values, then fewer preemptions, then fewer steps.
Outcome shrink(Runner& runner, Outcome failure, std::uint64_t runs);

}  // namespace heddle::detail
