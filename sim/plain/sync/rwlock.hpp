// Read-write locks. Results are the error numbers of POSIX.
#pragma once

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

struct RwLockState : SyncState {
  explicit RwLockState(std::pmr::memory_resource* storage) : released_by_readers(*storage) {}

  VectorClock released_by_readers;  ///< Only writers acquire it: readers do not order each other.
  Gate for_writers{.open = true};
  Gate for_readers{.open = true};
  std::uint32_t readers = 0;
  std::uint32_t writers_ahead = 0;  ///< Those that wait, and that new readers must let go first.
  Object object{"shared mutex", nullptr};
};

using RwLockUse = Use<RwLockState>;

int lock_for_reading(const RwLockUse& rwlock, Expiry expiry);
int lock_for_writing(const RwLockUse& rwlock, bool prefers_writers, Expiry expiry);
void unlock_rwlock(const RwLockUse& rwlock);

}  // namespace heddle::detail::plain
