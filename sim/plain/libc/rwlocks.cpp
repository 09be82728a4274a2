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

}  // namespace

#define HEDDLE_RWLOCK(kind, writes)                                                             \
  int pthread_rwlock_##kind##lock(pthread_rwlock_t* lock) noexcept {                            \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_##kind##lock)(lock);                           \
    return lock_rwlock(use_of(*call, lock, HEDDLE_CALLER), writes, never);                      \
  }                                                                                             \
  int pthread_rwlock_try##kind##lock(pthread_rwlock_t* lock) noexcept {                         \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_try##kind##lock)(lock);                        \
    return lock_rwlock(use_of(*call, lock, HEDDLE_CALLER), writes, no_wait);                    \
  }                                                                                             \
  int pthread_rwlock_clock##kind##lock(pthread_rwlock_t* lock, clockid_t clock,                 \
                                       const timespec* time) noexcept {                         \
    const Call call;                                                                            \
    if (!call) return HEDDLE_REAL(pthread_rwlock_clock##kind##lock)(lock, clock, time);         \
    return lock_rwlock(use_of(*call, lock, HEDDLE_CALLER), writes,                              \
                       virtual_time(call->run, clock, *time));                                  \
  }                                                                                             \
  int pthread_rwlock_timed##kind##lock(pthread_rwlock_t* lock, const timespec* time) noexcept { \
    return pthread_rwlock_clock##kind##lock(lock, CLOCK_REALTIME, time);                        \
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

}  // extern "C"
