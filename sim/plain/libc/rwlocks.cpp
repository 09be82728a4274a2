#include <pthread.h>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/rwlock.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

RwLockUse use_of(Thread& self, pthread_rwlock_t* lock, std::uintptr_t pc) {
  return {self, lock, "read-write lock", pc, &self.memory.storage};
}

int lock_rwlock(Thread& self, pthread_rwlock_t* lock, bool writes, Expiry expiry,
                std::uintptr_t pc) {
  // glibc treats PTHREAD_RWLOCK_PREFER_WRITER_NP like the default.
  const bool prefers_writers = lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
  return writes ? lock_for_writing(use_of(self, lock, pc), prefers_writers, expiry)
                : lock_for_reading(use_of(self, lock, pc), expiry);
}

}  // namespace

#define HEDDLE_RWLOCK(kind, writes)                                                             \
  int pthread_rwlock_##kind##lock(pthread_rwlock_t* lock) noexcept {                            \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_##kind##lock)(lock);                           \
    return lock_rwlock(*call, lock, writes, {}, HEDDLE_CALLER);                                 \
  }                                                                                             \
  int pthread_rwlock_try##kind##lock(pthread_rwlock_t* lock) noexcept {                         \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_try##kind##lock)(lock);                        \
    return lock_rwlock(*call, lock, writes, {no_wait}, HEDDLE_CALLER);                          \
  }                                                                                             \
  int pthread_rwlock_clock##kind##lock(pthread_rwlock_t* lock, clockid_t clock,                 \
                                       const timespec* time) noexcept {                         \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_clock##kind##lock)(lock, clock, time);         \
    if (!can_time_waits(clock)) return EINVAL;                                                  \
    return lock_rwlock(*call, lock, writes, expiry_at(*call, clock, time), HEDDLE_CALLER);      \
  }                                                                                             \
  int pthread_rwlock_timed##kind##lock(pthread_rwlock_t* lock, const timespec* time) noexcept { \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_timed##kind##lock)(lock, time);                \
    return lock_rwlock(*call, lock, writes, expiry_at(*call, CLOCK_REALTIME, time),             \
                       HEDDLE_CALLER);                                                          \
  }

extern "C" {

HEDDLE_RWLOCK(rd, false)
HEDDLE_RWLOCK(wr, true)

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_rwlock_unlock)(lock);
  unlock_rwlock(use_of(*call, lock, HEDDLE_CALLER));
  return 0;
}

int pthread_rwlock_init(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) noexcept {
  const int error = HEDDLE_REAL(pthread_rwlock_init)(lock, attributes);
  if (const Call call; call) {
    initialise_sync_object(*call, lock, "read-write lock", HEDDLE_CALLER);
    if (const RwLockUse use = use_of(*call, lock, HEDDLE_CALLER); use.state.readers != 0)
      use.location.sync = nullptr;
  }
  return error;
}

int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept {
  if (const Call call; call) access_sync_object<Mode::write>(*call, lock, HEDDLE_CALLER);
  return 0;
}

}  // extern "C"
