#pragma once

#include <heddle/atomic.hpp>

#include "kernel/execution.hpp"
#include "memory/store_history.hpp"

namespace heddle::detail {

/// Tells the journal that the current step has read the store at `place`, or written after it,
/// though that is not the latest.
void note_stale_access(Execution& run, const Object& atomic, const AtomicAccess& access, bool wrote,
                       const StoreHistory& history, std::size_t place);

}  // namespace heddle::detail
