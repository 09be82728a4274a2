// Read-write locks. Results are the error numbers of POSIX.
#pragma once

#include <heddle/mutex.hpp>

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

struct RwLockState : SyncState {
  explicit RwLockState(std::pmr::memory_resource* storage) : released_by_readers(*storage) {}

  SharedMutex lock;
  VectorClock released_by_readers;  ///< Only writers acquire it: readers do not order each other.
};

using RwLockUse = Use<RwLockState>;

int lock_rwlock(const RwLockUse& rwlock, bool writes, Nanos deadline);
void unlock_rwlock(const RwLockUse& rwlock);

}  // namespace heddle::detail::plain
