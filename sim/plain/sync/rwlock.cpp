#include "plain/sync/rwlock.hpp"

#include <cerrno>

#include "plain/clocks.hpp"

namespace heddle::detail::plain {

int lock_rwlock(const RwLockUse& rwlock, bool writes, Nanos deadline) {
  Thread& self = rwlock.self;
  RwLockState& state = rwlock.state;
  if (!(writes ? state.lock.try_lock_until(deadline_at(deadline))
               : state.lock.try_lock_shared_until(deadline_at(deadline))))
    return deadline == no_wait ? EBUSY : ETIMEDOUT;
  if (self.run.watches.active()) return 0;
  self.acquire(rwlock.location.released);
  if (!writes) return 0;
  self.acquire(state.released_by_readers);
  state.owner = &self;
  return 0;
}

void unlock_rwlock(const RwLockUse& rwlock) {
  Thread& self = rwlock.self;
  RwLockState& state = rwlock.state;
  if (self.run.watches.active()) return;
  if (state.owner == &self) {
    state.lock.unlock();
    state.owner = nullptr;
    self.release(rwlock.location.released);
  } else {
    state.lock.unlock_shared();
    self.release(state.released_by_readers);
  }
}

}  // namespace heddle::detail::plain
