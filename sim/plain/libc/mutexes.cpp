// Mutexes, spinlocks, the locks of streams, and condition variables.
#include <pthread.h>

#include <cstdio>
#include <heddle/condition_variable.hpp>

#include "plain/libc/use.hpp"
#include "plain/real.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr const char* mutex_kind = "mutex";
constexpr const char* condition_kind = "condition variable";

int type_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

struct PlainLock : Lock {
  // Recursion is counted outside, since one address may hold mutexes of several types in turn.
  PlainLock() : Lock(false, nullptr) {}
  using Lock::unlock_without_step;
};

PlainLock& lock_behind(const Use& use) {
  return use.self.runtime.primitive_of<PlainLock>(use.sync, mutex_kind);
}

int acquire(const Use& use, int type, Nanos deadline) {
  if (use.self.runtime.kernel.observing()) {
    lock_behind(use).lock();
    return 0;
  }
  if (use.sync.owner == &use.self && type == PTHREAD_MUTEX_RECURSIVE) {
    ++use.sync.count;
    return 0;
  }
  if (use.sync.owner == &use.self && type == PTHREAD_MUTEX_ERRORCHECK && deadline != -never)
    return EDEADLK;
  if (deadline != never) use.self.runtime.on_try_lock();
  if (deadline == -never ? !lock_behind(use).try_lock()
                         : !lock_behind(use).try_lock_until(deadline_at(deadline))) {
    return deadline == -never ? EBUSY : ETIMEDOUT;
  }
  use.sync.owner = &use.self;
  use.sync.count = 1;
  use.self.acquire(use.sync.clock);
  return 0;
}

int release(const Use& use, int type) {
  if (use.self.runtime.kernel.observing()) return 0;
  if (use.sync.owner != &use.self && type == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
  if (use.sync.owner == &use.self && --use.sync.count != 0) return 0;
  if (use.sync.owner != &use.self || use.self.runtime.unlocking_is_a_step()) {
    lock_behind(use).unlock();
  } else {
    lock_behind(use).unlock_without_step();
  }
  use.sync.owner = nullptr;
  use.self.release(use.sync.clock);
  return 0;
}

int lock_mutex(const Call& call, pthread_mutex_t* mutex, Nanos deadline, std::uintptr_t pc) {
  return acquire(Use(call, mutex, mutex_kind, pc), type_of(mutex), deadline);
}

Condition& condition_behind(const Use& use) {
  return use.self.runtime.primitive_of<Condition>(use.sync, condition_kind, nullptr);
}

int wait(const Call& call, pthread_cond_t* condition, pthread_mutex_t* mutex, Nanos deadline,
         std::uintptr_t pc) {
  // A condition may be destroyed once its waiters are notified, so a wait is not a use throughout.
  Condition& waiters = condition_behind(Use(call, condition, condition_kind, pc));
  const Use lock(call, mutex, mutex_kind, pc);
  call->sync_at(condition, condition_kind).partner = &lock.sync;
  const std::uint32_t depth = lock.sync.count;
  lock.self.release(lock.sync.clock);
  lock.sync.owner = nullptr;
  const bool notified = waiters.wait(lock_behind(lock), deadline);
  lock.sync.owner = &lock.self;
  lock.sync.count = depth;
  lock.self.acquire(lock.sync.clock);
  return notified ? 0 : ETIMEDOUT;
}

int notify(const Call& call, pthread_cond_t* condition, bool all, std::uintptr_t pc) {
  const Use use(call, condition, condition_kind, pc);
  Condition& waiters = condition_behind(use);
  // Nobody can begin or end a wait while the caller holds the mutex, so nobody can come between.
  if (use.sync.partner != nullptr && use.sync.partner->owner == &use.self) {
    waiters.notify_without_step(all);
  } else {
    all ? waiters.notify_all() : waiters.notify_one();
  }
  return 0;
}

}  // namespace

extern "C" {

[[gnu::flatten]] int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  return call ? lock_mutex(call, mutex, never, HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  return call ? lock_mutex(call, mutex, -never, HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_mutex_trylock)(mutex);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  const Call call;
  return call ? lock_mutex(call, mutex, kernel_time(call->kernel, clock, *time), HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_mutex_clocklock)(mutex, clock, time);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

[[gnu::flatten]] int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  return call ? release(Use(call, mutex, mutex_kind, HEDDLE_CALLER), type_of(mutex))
              : HEDDLE_REAL(pthread_mutex_unlock)(mutex);
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_destroy)(mutex);
  Use(call, mutex, mutex_kind, HEDDLE_CALLER).destroy();
  return 0;
}

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  return call ? acquire(Use(call, lock, "spinlock", HEDDLE_CALLER), PTHREAD_MUTEX_NORMAL, never)
              : HEDDLE_REAL(pthread_spin_lock)(lock);
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  return call ? acquire(Use(call, lock, "spinlock", HEDDLE_CALLER), PTHREAD_MUTEX_NORMAL, -never)
              : HEDDLE_REAL(pthread_spin_trylock)(lock);
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  return call ? release(Use(call, lock, "spinlock", HEDDLE_CALLER), PTHREAD_MUTEX_NORMAL)
              : HEDDLE_REAL(pthread_spin_unlock)(lock);
}

// The real lock stays free, so printf inside never blocks; it takes no step, so it is never torn.
void flockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(flockfile)(stream);
  acquire(Use(call, stream, "stream", HEDDLE_CALLER), PTHREAD_MUTEX_RECURSIVE, never);
}

int ftrylockfile(std::FILE* stream) noexcept {
  const Call call;
  return call ? acquire(Use(call, stream, "stream", HEDDLE_CALLER), PTHREAD_MUTEX_RECURSIVE, -never)
              : HEDDLE_REAL(ftrylockfile)(stream);
}

void funlockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(funlockfile)(stream);
  release(Use(call, stream, "stream", HEDDLE_CALLER), PTHREAD_MUTEX_RECURSIVE);
}

[[gnu::flatten]] int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  const Call call;
  return call ? wait(call, condition, mutex, never, HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_cond_wait)(condition, mutex);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  const Call call;
  return call ? wait(call, condition, mutex, kernel_time(call->kernel, clock, *time), HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  // Where pthread_cond_init keeps the attribute.
  const bool monotonic = (condition->__data.__wrefs & 2) != 0;
  return pthread_cond_clockwait(condition, mutex, monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME,
                                time);
}

[[gnu::flatten]] int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  const Call call;
  return call ? notify(call, condition, false, HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_cond_signal)(condition);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  const Call call;
  return call ? notify(call, condition, true, HEDDLE_CALLER)
              : HEDDLE_REAL(pthread_cond_broadcast)(condition);
}

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_cond_destroy)(condition);
  Use use(call, condition, condition_kind, HEDDLE_CALLER);
  use.destroy(condition_behind(use).in_use());
  return 0;
}

}  // extern "C"
