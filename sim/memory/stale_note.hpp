#pragma once

#include <heddle/atomic.hpp>

#include "kernel/execution.hpp"
#include "memory/store_history.hpp"

namespace heddle::detail {

std::string_view name_of(std::memory_order order);

/// Tells the journal that the current step has read the store at `place`, or written after it,
/// though that is not the latest.
void note_stale_access(Execution& run, const Object& atomic, const AtomicAccess& access, bool wrote,
                       const StoreHistory& history, std::size_t place);

}  // namespace heddle::detail
