// Mutexes, spinlocks, the locks of streams, and condition variables.
#include <pthread.h>

#include <cstdio>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/mutex.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

MutexType type_of(const pthread_mutex_t* mutex) {
  const int kind = mutex->__data.__kind & 3;
  return kind == PTHREAD_MUTEX_RECURSIVE    ? MutexType::recursive
         : kind == PTHREAD_MUTEX_ERRORCHECK ? MutexType::error_checking
                                            : MutexType::normal;
}

MutexUse use_of(Thread& self, pthread_mutex_t* mutex, std::uintptr_t pc) {
  return {self, mutex, "mutex", pc};
}
MutexUse use_of(Thread& self, pthread_spinlock_t* lock, std::uintptr_t pc) {
  return {self, lock, "spinlock", pc};
}
MutexUse use_of(Thread& self, std::FILE* stream, std::uintptr_t pc) {
  return {self, stream, "stream", pc};
}
ConditionUse use_of(Thread& self, pthread_cond_t* condition, std::uintptr_t pc) {
  return {self, condition, "condition variable", pc};
}

int wait_until(Thread& self, pthread_cond_t* condition, pthread_mutex_t* mutex, Nanos deadline,
               std::uintptr_t pc) {
  ConditionState& state = use_of(self, condition, pc).state;
  return wait_on_condition(state, use_of(self, mutex, pc), deadline);
}

}  // namespace

extern "C" {

[[gnu::flatten]] int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_lock)(mutex);
  return lock_mutex(use_of(*call, mutex, HEDDLE_CALLER), type_of(mutex), never);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_trylock)(mutex);
  return lock_mutex(use_of(*call, mutex, HEDDLE_CALLER), type_of(mutex), no_wait);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_clocklock)(mutex, clock, time);
  return lock_mutex(use_of(*call, mutex, HEDDLE_CALLER), type_of(mutex),
                    virtual_time(call->run, clock, *time));
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

[[gnu::flatten]] int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_unlock)(mutex);
  return unlock_mutex(use_of(*call, mutex, HEDDLE_CALLER), type_of(mutex));
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_mutex_destroy)(mutex);
  use_of(*call, mutex, HEDDLE_CALLER).destroy();
  return 0;
}

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_lock)(lock);
  return lock_mutex(use_of(*call, lock, HEDDLE_CALLER), MutexType::normal, never);
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_trylock)(lock);
  return lock_mutex(use_of(*call, lock, HEDDLE_CALLER), MutexType::normal, no_wait);
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_spin_unlock)(lock);
  return unlock_mutex(use_of(*call, lock, HEDDLE_CALLER), MutexType::normal);
}

// The real lock stays free, so printf inside never blocks; it takes no step, so it is never torn.
void flockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(flockfile)(stream);
  lock_mutex(use_of(*call, stream, HEDDLE_CALLER), MutexType::recursive, never);
}

int ftrylockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(ftrylockfile)(stream);
  return lock_mutex(use_of(*call, stream, HEDDLE_CALLER), MutexType::recursive, no_wait);
}

void funlockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(funlockfile)(stream);
  unlock_mutex(use_of(*call, stream, HEDDLE_CALLER), MutexType::recursive);
}

[[gnu::flatten]] int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_cond_wait)(condition, mutex);
  return wait_until(*call, condition, mutex, never, HEDDLE_CALLER);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
  return wait_until(*call, condition, mutex, virtual_time(call->run, clock, *time), HEDDLE_CALLER);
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
  if (!call) return HEDDLE_REAL(pthread_cond_signal)(condition);
  notify_condition(use_of(*call, condition, HEDDLE_CALLER), false);
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_cond_broadcast)(condition);
  notify_condition(use_of(*call, condition, HEDDLE_CALLER), true);
  return 0;
}

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_cond_destroy)(condition);
  const ConditionUse use = use_of(*call, condition, HEDDLE_CALLER);
  use.destroy(use.state.waiters.in_use());
  return 0;
}

}  // extern "C"
