// Read-write locks, semaphores and barriers.
#include <pthread.h>
#include <semaphore.h>

#include <heddle/semaphore.hpp>

#include "plain/libc/use.hpp"
#include "plain/real.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr const char* rwlock_kind = "read-write lock";
constexpr const char* semaphore_kind = "semaphore";

heddle::SharedMutex& rwlock_behind(const Use& use) {
  return use.self.runtime.primitive_of<heddle::SharedMutex>(use.sync, rwlock_kind);
}

int lock_rwlock(const Call& call, pthread_rwlock_t* lock, bool writes, Nanos deadline,
                std::uintptr_t pc) {
  const Use use(call, lock, rwlock_kind, pc);
  heddle::SharedMutex& mutex = rwlock_behind(use);
  if (!(writes ? mutex.try_lock_until(deadline_at(deadline))
               : mutex.try_lock_shared_until(deadline_at(deadline)))) {
    return deadline == -never ? EBUSY : ETIMEDOUT;
  }
  if (call->kernel.observing()) return 0;
  use.self.acquire(use.sync.clock);
  // Readers are not ordered among themselves.
  if (!writes) return 0;
  use.self.acquire(use.sync.readers_clock);
  use.sync.owner = &use.self;
  return 0;
}

/// The program's own bytes keep the initial count.
heddle::Semaphore& semaphore_behind(const Use& use) {
  int initial = 0;
  if (use.sync.primitive_kind != semaphore_kind) {
    HEDDLE_REAL(sem_getvalue)(reinterpret_cast<sem_t*>(use.sync.address), &initial);
    use.sync.count = static_cast<std::uint32_t>(initial);
  }
  return use.self.runtime.primitive_of<heddle::Semaphore>(use.sync, semaphore_kind, initial);
}

int take_permit(const Call& call, sem_t* semaphore, Nanos deadline, std::uintptr_t pc) {
  const Use use(call, semaphore, semaphore_kind, pc);
  if (!semaphore_behind(use).try_acquire_until(deadline_at(deadline))) {
    errno = deadline == -never ? EAGAIN : ETIMEDOUT;
    return -1;
  }
  --use.sync.count;
  use.self.acquire(use.sync.clock);
  return 0;
}

}  // namespace

#define HEDDLE_RWLOCK(kind, writes)                                                             \
  int pthread_rwlock_##kind##lock(pthread_rwlock_t* lock) noexcept {                            \
    const Call call;                                                                            \
    return call ? lock_rwlock(call, lock, writes, never, HEDDLE_CALLER)                         \
                : HEDDLE_REAL(pthread_rwlock_##kind##lock)(lock);                               \
  }                                                                                             \
  int pthread_rwlock_try##kind##lock(pthread_rwlock_t* lock) noexcept {                         \
    const Call call;                                                                            \
    return call ? lock_rwlock(call, lock, writes, -never, HEDDLE_CALLER)                        \
                : HEDDLE_REAL(pthread_rwlock_try##kind##lock)(lock);                            \
  }                                                                                             \
  int pthread_rwlock_clock##kind##lock(pthread_rwlock_t* lock, clockid_t clock,                 \
                                       const timespec* time) noexcept {                         \
    const Call call;                                                                            \
    return call ? lock_rwlock(call, lock, writes, kernel_time(call->kernel, clock, *time),      \
                              HEDDLE_CALLER)                                                    \
                : HEDDLE_REAL(pthread_rwlock_clock##kind##lock)(lock, clock, time);             \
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
  if (call->kernel.observing()) return 0;
  const Use use(call, lock, rwlock_kind, HEDDLE_CALLER);
  if (use.sync.owner == &use.self) {
    rwlock_behind(use).unlock();
    use.sync.owner = nullptr;
    use.self.release(use.sync.clock);
  } else {
    rwlock_behind(use).unlock_shared();
    use.self.release(use.sync.readers_clock);
  }
  return 0;
}

int sem_init(sem_t* semaphore, int shared, unsigned count) noexcept {
  if (const Call call; call) call->sync_at(semaphore, semaphore_kind).primitive_kind = nullptr;
  return HEDDLE_REAL(sem_init)(semaphore, shared, count);
}

int sem_destroy(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_destroy)(semaphore);
  Use(call, semaphore, semaphore_kind, HEDDLE_CALLER).destroy();
  return 0;
}

int sem_wait(sem_t* semaphore) {
  const Call call;
  return call ? take_permit(call, semaphore, never, HEDDLE_CALLER)
              : HEDDLE_REAL(sem_wait)(semaphore);
}

int sem_trywait(sem_t* semaphore) noexcept {
  const Call call;
  return call ? take_permit(call, semaphore, -never, HEDDLE_CALLER)
              : HEDDLE_REAL(sem_trywait)(semaphore);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  const Call call;
  return call ? take_permit(call, semaphore, kernel_time(call->kernel, clock, *time), HEDDLE_CALLER)
              : HEDDLE_REAL(sem_clockwait)(semaphore, clock, time);
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

int sem_post(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_post)(semaphore);
  const Use use(call, semaphore, semaphore_kind, HEDDLE_CALLER);
  semaphore_behind(use).release();
  ++use.sync.count;
  use.self.release(use.sync.clock);
  return 0;
}

int sem_getvalue(sem_t* semaphore, int* count) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_getvalue)(semaphore, count);
  const Use use(call, semaphore, semaphore_kind, HEDDLE_CALLER);
  semaphore_behind(use).release(0);
  call->kernel.idle();
  *count = static_cast<int>(use.sync.count);
  return 0;
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_barrier_wait)(barrier);
  Kernel& kernel = call->kernel;
  // It may be destroyed as soon as one thread is through, so a wait is not a use throughout.
  Sync& sync = Use(call, barrier, "barrier", HEDDLE_CALLER).sync;
  // Where pthread_barrier_init keeps the number of threads.
  const unsigned parties = reinterpret_cast<const unsigned*>(barrier)[2];
  kernel.step(sync.object, Op::wait);
  call.self->release(sync.clock);
  if (++sync.arrived < parties) {
    kernel.wait_in(sync.waiters, sync.object, Op::wake, never);
    return 0;
  }
  sync.arrived = 0;
  call.self->acquire(sync.clock);
  while (TaskState* waiter = kernel.take_waiter(sync.waiters, false)) {
    static_cast<Thread*>(waiter->thread)->acquire(sync.clock);
    kernel.notify(*waiter);
  }
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

}  // extern "C"
