// Mutexes, spinlocks and condition variables, of POSIX and of C11.
#include <pthread.h>
#include <threads.h>

#include "plain/clocks.hpp"
#include "plain/libc/c11.hpp"
#include "plain/real.hpp"
#include "plain/sync/mutex.hpp"
#include "plain/sync/threads.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

MutexType type_of(const pthread_mutex_t* mutex) {
  // As pthread_mutex_init keeps the attributes.
  constexpr int robust = 16;
  constexpr int inherits_priority = 32;
  const int kind = mutex->__data.__kind;
  return {.recursive = (kind & 3) == PTHREAD_MUTEX_RECURSIVE,
          .error_checking = (kind & 3) == PTHREAD_MUTEX_ERRORCHECK,
          .robust = (kind & robust) != 0,
          .owner_in_kernel = (kind & (robust | inherits_priority)) != 0};
}

clockid_t clock_of(const pthread_cond_t* condition) {
  // Where pthread_cond_init keeps the attribute.
  return (condition->__data.__wrefs & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

MutexUse use_of(Thread& self, pthread_mutex_t* mutex, std::uintptr_t pc) {
  return {self, mutex, "mutex", pc};
}
MutexUse use_of(Thread& self, pthread_spinlock_t* lock, std::uintptr_t pc) {
  return {self, lock, "spinlock", pc};
}
ConditionUse use_of(Thread& self, pthread_cond_t* condition, std::uintptr_t pc) {
  return {self, condition, "condition variable", pc};
}

// In glibc, C11's types are those of POSIX.
pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

// The rest may be called only where `Call` is true.

int lock_until(pthread_mutex_t* mutex, Expiry expiry, std::uintptr_t pc) {
  const Call call;
  return lock_mutex(use_of(*call, mutex, pc), type_of(mutex), expiry);
}

[[gnu::noinline]] int lock_unless_cancelled(pthread_mutex_t* mutex, std::uintptr_t pc) {
  Thread& self = *this_thread;
  act_on_asynchronous_cancellation(self);
  self.cancel.can_unwind = true;
  const int error = lock_until(mutex, {}, pc);
  self.cancel.can_unwind = false;
  if (error == ETIMEDOUT) act_on_cancellation(self);
  return error;
}

int unlock_at(pthread_mutex_t* mutex, std::uintptr_t pc) {
  const Call call;
  return unlock_mutex(use_of(*call, mutex, pc), type_of(mutex));
}

int destroy_at(pthread_mutex_t* mutex, std::uintptr_t pc) {
  const Call call;
  const MutexUse use = use_of(*call, mutex, pc);
  const MutexType type = type_of(mutex);
  if (type.error_checking && use.state.owner != nullptr) return EBUSY;
  // After EOWNERDEAD, to destroy it is one way to give it up.
  if (type.robust && use.state.owner == &*call) unlock_mutex(use, type);
  use.destroy();
  return 0;
}

void destroy_at(pthread_cond_t* condition, std::uintptr_t pc) {
  const Call call;
  const ConditionUse use = use_of(*call, condition, pc);
  use.destroy(use.state.waiters.in_use());
}

int wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, Expiry expiry,
               std::uintptr_t pc) {
  return as_cancellation_point(
      [&](Thread& self) {
        ConditionState& state = use_of(self, condition, pc).state;
        return wait_on_condition(state, use_of(self, mutex, pc), type_of(mutex), expiry);
      },
      AfterSignal::wakes_spuriously);
}

int notify_at(pthread_cond_t* condition, bool all, std::uintptr_t pc) {
  const Call call;
  notify_condition(use_of(*call, condition, pc), all);
  return 0;
}

}  // namespace

extern "C" {

int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) noexcept {
  const int error = HEDDLE_REAL(pthread_mutex_init)(mutex, attributes);
  if (const Call call; call) {
    initialise_sync_object(*call, mutex, "mutex", HEDDLE_CALLER);
    if (type_of(mutex).robust) use_of(*call, mutex, HEDDLE_CALLER).state.health = {};
  }
  return error;
}

// <pthread.h> says that it does not throw, which would keep cancellation from unwinding it.
int lock_or_unwind(pthread_mutex_t* mutex) asm("pthread_mutex_lock");
[[gnu::flatten]] int lock_or_unwind(pthread_mutex_t* mutex) {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_lock)(mutex);
  if (this_thread->cancel.asynchronous) [[unlikely]]
    return lock_unless_cancelled(mutex, HEDDLE_CALLER);
  return lock_until(mutex, {}, HEDDLE_CALLER);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_trylock)(mutex);
  return lock_until(mutex, {no_wait}, HEDDLE_CALLER);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_clocklock)(mutex, clock, time);
  if (!can_time_waits(clock)) return EINVAL;
  return lock_until(mutex, expiry_at(*this_thread, clock, time), HEDDLE_CALLER);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_timedlock)(mutex, time);
  return lock_until(mutex, expiry_at(*this_thread, CLOCK_REALTIME, time), HEDDLE_CALLER);
}

[[gnu::flatten]] int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_unlock)(mutex);
  return unlock_at(mutex, HEDDLE_CALLER);
}

int pthread_mutex_consistent(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_consistent)(mutex);
  return type_of(mutex).robust ? make_consistent(use_of(*call, mutex, HEDDLE_CALLER)) : EINVAL;
}

/// For the glue to a test framework: for the rest of the run, it is no step to lock this mutex.
void __heddle_hide_mutex(void* mutex) noexcept {
  if (const Call call; call)
    use_of(*call, static_cast<pthread_mutex_t*>(mutex), 0).state.is_hidden = true;
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_mutex_destroy)(mutex);
  return destroy_at(mutex, HEDDLE_CALLER);
}

int pthread_spin_init(pthread_spinlock_t* lock, int shared) noexcept {
  if (const Call call; call) initialise_sync_object(*call, lock, "spinlock", HEDDLE_CALLER);
  return HEDDLE_REAL(pthread_spin_init)(lock, shared);
}

int pthread_spin_destroy(pthread_spinlock_t* lock) noexcept {
  if (const Call call; call) access_sync_object<Mode::write>(*call, lock, HEDDLE_CALLER);
  return 0;
}

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_lock)(lock);
  return lock_mutex(use_of(*call, lock, HEDDLE_CALLER), {}, {});
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_trylock)(lock);
  return lock_mutex(use_of(*call, lock, HEDDLE_CALLER), {}, {no_wait});
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_unlock)(lock);
  return unlock_mutex(use_of(*call, lock, HEDDLE_CALLER), {});
}

int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) noexcept {
  if (const Call call; call) access_sync_object<Mode::write>(*call, condition, HEDDLE_CALLER);
  return HEDDLE_REAL(pthread_cond_init)(condition, attributes);
}

[[gnu::flatten]] int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (!Call()) return HEDDLE_REAL(pthread_cond_wait)(condition, mutex);
  return wait_until(condition, mutex, {}, HEDDLE_CALLER);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  if (!Call()) return HEDDLE_REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
  if (!can_time_waits(clock)) return EINVAL;
  return wait_until(condition, mutex, expiry_at(*this_thread, clock, time), HEDDLE_CALLER);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  if (!Call()) return HEDDLE_REAL(pthread_cond_timedwait)(condition, mutex, time);
  return wait_until(condition, mutex, expiry_at(*this_thread, clock_of(condition), time),
                    HEDDLE_CALLER);
}

[[gnu::flatten]] int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_cond_signal)(condition);
  return notify_at(condition, false, HEDDLE_CALLER);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_cond_broadcast)(condition);
  return notify_at(condition, true, HEDDLE_CALLER);
}

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_cond_destroy)(condition);
  destroy_at(condition, HEDDLE_CALLER);
  return 0;
}

int mtx_init(mtx_t* mutex, int type) {
  if (const Call call; call) initialise_sync_object(*call, mutex, "mutex", HEDDLE_CALLER);
  return HEDDLE_REAL(mtx_init)(mutex, type);
}

int mtx_lock(mtx_t* mutex) {
  if (!Call()) return HEDDLE_REAL(mtx_lock)(mutex);
  return c11_result(lock_until(posix(mutex), {}, HEDDLE_CALLER));
}

int mtx_trylock(mtx_t* mutex) {
  if (!Call()) return HEDDLE_REAL(mtx_trylock)(mutex);
  return c11_result(lock_until(posix(mutex), {no_wait}, HEDDLE_CALLER));
}

int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  if (!Call()) return HEDDLE_REAL(mtx_timedlock)(mutex, time);
  return c11_result(
      lock_until(posix(mutex), expiry_at(*this_thread, CLOCK_REALTIME, time), HEDDLE_CALLER));
}

int mtx_unlock(mtx_t* mutex) {
  if (!Call()) return HEDDLE_REAL(mtx_unlock)(mutex);
  return c11_result(unlock_at(posix(mutex), HEDDLE_CALLER));
}

void mtx_destroy(mtx_t* mutex) {
  if (!Call()) return HEDDLE_REAL(mtx_destroy)(mutex);
  destroy_at(posix(mutex), HEDDLE_CALLER);
}

int cnd_init(cnd_t* condition) {
  if (const Call call; call) access_sync_object<Mode::write>(*call, condition, HEDDLE_CALLER);
  return HEDDLE_REAL(cnd_init)(condition);
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  if (!Call()) return HEDDLE_REAL(cnd_wait)(condition, mutex);
  return c11_result(wait_until(posix(condition), posix(mutex), {}, HEDDLE_CALLER));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  if (!Call()) return HEDDLE_REAL(cnd_timedwait)(condition, mutex, time);
  return c11_result(wait_until(posix(condition), posix(mutex),
                               expiry_at(*this_thread, CLOCK_REALTIME, time), HEDDLE_CALLER));
}

int cnd_signal(cnd_t* condition) {
  if (!Call()) return HEDDLE_REAL(cnd_signal)(condition);
  return notify_at(posix(condition), false, HEDDLE_CALLER);
}

int cnd_broadcast(cnd_t* condition) {
  if (!Call()) return HEDDLE_REAL(cnd_broadcast)(condition);
  return notify_at(posix(condition), true, HEDDLE_CALLER);
}

void cnd_destroy(cnd_t* condition) {
  if (!Call()) return HEDDLE_REAL(cnd_destroy)(condition);
  destroy_at(posix(condition), HEDDLE_CALLER);
}

}  // extern "C"
