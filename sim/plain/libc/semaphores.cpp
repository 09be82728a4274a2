// Semaphores and barriers.
#include <pthread.h>
#include <semaphore.h>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/barrier.hpp"
#include "plain/sync/semaphore.hpp"
#include "plain/sync/threads.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

SemaphoreUse use_of(Thread& self, sem_t* semaphore, std::uintptr_t pc) {
  // The program's own bytes keep the initial count.
  int initial = 0;
  HEDDLE_REAL(sem_getvalue)(semaphore, &initial);
  return {self, semaphore, "semaphore", pc, initial};
}

int wait_for_permit(sem_t* semaphore, Expiry expiry, std::uintptr_t pc) {
  return through_errno(as_cancellation_point(
      [&](Thread& self) { return take_permit(use_of(self, semaphore, pc), expiry); },
      AfterSignal::fails_unless_restarted));
}

}  // namespace

extern "C" {

int sem_init(sem_t* semaphore, int shared, unsigned count) noexcept {
  if (const Call call; call) {
    access_sync_object<Mode::write>(*call, semaphore, HEDDLE_CALLER);
    call->memory.races.location_at(semaphore, "semaphore").sync = nullptr;
  }
  return HEDDLE_REAL(sem_init)(semaphore, shared, count);
}

int sem_destroy(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_destroy)(semaphore);
  use_of(*call, semaphore, HEDDLE_CALLER).destroy();
  return 0;
}

int sem_wait(sem_t* semaphore) {
  if (!Call()) return HEDDLE_REAL(sem_wait)(semaphore);
  return wait_for_permit(semaphore, {}, HEDDLE_CALLER);
}

int sem_trywait(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_trywait)(semaphore);
  return through_errno(take_permit(use_of(*call, semaphore, HEDDLE_CALLER), {no_wait}));
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  if (!Call()) return HEDDLE_REAL(sem_clockwait)(semaphore, clock, time);
  if (!can_time_waits(clock)) return through_errno(EINVAL);
  return wait_for_permit(semaphore, expiry_at(*this_thread, clock, time), HEDDLE_CALLER);
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  if (!Call()) return HEDDLE_REAL(sem_timedwait)(semaphore, time);
  return wait_for_permit(semaphore, expiry_at(*this_thread, CLOCK_REALTIME, time), HEDDLE_CALLER);
}

int sem_post(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_post)(semaphore);
  return through_errno(give_permit(use_of(*call, semaphore, HEDDLE_CALLER)));
}

int sem_getvalue(sem_t* semaphore, int* count) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_getvalue)(semaphore, count);
  *count = count_permits(use_of(*call, semaphore, HEDDLE_CALLER));
  return 0;
}

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t* attributes,
                         unsigned parties) noexcept {
  if (const Call call; call) access_sync_object<Mode::write>(*call, barrier, HEDDLE_CALLER);
  return HEDDLE_REAL(pthread_barrier_init)(barrier, attributes, parties);
}

int pthread_barrier_destroy(pthread_barrier_t* barrier) noexcept {
  if (const Call call; call) access_sync_object<Mode::write>(*call, barrier, HEDDLE_CALLER);
  return HEDDLE_REAL(pthread_barrier_destroy)(barrier);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_barrier_wait)(barrier);
  // Where pthread_barrier_init keeps the number of threads.
  const unsigned parties = reinterpret_cast<const unsigned*>(barrier)[2];
  return wait_at_barrier(*call, barrier, parties, HEDDLE_CALLER) ? PTHREAD_BARRIER_SERIAL_THREAD
                                                                 : 0;
}

}  // extern "C"
