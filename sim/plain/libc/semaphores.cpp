// Semaphores and barriers.
#include <pthread.h>
#include <semaphore.h>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/barrier.hpp"
#include "plain/sync/semaphore.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

SemaphoreUse use_of(Thread& self, sem_t* semaphore, std::uintptr_t pc) {
  // The program's own bytes keep the initial count.
  int initial = 0;
  HEDDLE_REAL(sem_getvalue)(semaphore, &initial);
  return {self, semaphore, "semaphore", pc, initial};
}

}  // namespace

extern "C" {

int sem_init(sem_t* semaphore, int shared, unsigned count) noexcept {
  if (const Call call; call) call->memory.races.location_at(semaphore, "semaphore").sync = nullptr;
  return HEDDLE_REAL(sem_init)(semaphore, shared, count);
}

int sem_destroy(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_destroy)(semaphore);
  use_of(*call, semaphore, HEDDLE_CALLER).destroy();
  return 0;
}

int sem_wait(sem_t* semaphore) {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_wait)(semaphore);
  return through_errno(take_permit(use_of(*call, semaphore, HEDDLE_CALLER), never));
}

int sem_trywait(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_trywait)(semaphore);
  return through_errno(take_permit(use_of(*call, semaphore, HEDDLE_CALLER), no_wait));
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_clockwait)(semaphore, clock, time);
  return through_errno(
      take_permit(use_of(*call, semaphore, HEDDLE_CALLER), virtual_time(call->run, clock, *time)));
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

int sem_post(sem_t* semaphore) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_post)(semaphore);
  give_permit(use_of(*call, semaphore, HEDDLE_CALLER));
  return 0;
}

int sem_getvalue(sem_t* semaphore, int* count) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sem_getvalue)(semaphore, count);
  *count = count_permits(use_of(*call, semaphore, HEDDLE_CALLER));
  return 0;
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
