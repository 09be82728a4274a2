// The passes of the shrinker that take faults out.
#pragma once

#include "shrink/simplest.hpp"

namespace heddle::detail {

/// Takes out all faults at once, then each kind, then ever smaller blocks, down to single ones.
void cut_faults(Simplest& simplest);

/// Walks at random from one failure to another near it, and keeps those with fewer faults or, with
/// as many, fewer steps. That gets further where each fault is needed only to keep the others in
/// place. It gives up after `most_tries` without a gain, or sooner in a small run. False if the
/// budget ended it instead.
bool trade_faults(Simplest& simplest, std::uint64_t most_tries);

}  // namespace heddle::detail
