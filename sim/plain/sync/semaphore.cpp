#include "plain/sync/semaphore.hpp"

#include <cerrno>

#include "plain/clocks.hpp"

namespace heddle::detail::plain {

int take_permit(const SemaphoreUse& semaphore, Nanos deadline) {
  if (!semaphore.state.semaphore.try_acquire_until(deadline_at(deadline)))
    return deadline == no_wait ? EAGAIN : ETIMEDOUT;
  --semaphore.state.permits;
  semaphore.self.acquire(semaphore.location.released);
  return 0;
}

void give_permit(const SemaphoreUse& semaphore) {
  semaphore.state.semaphore.release();
  ++semaphore.state.permits;
  semaphore.self.release(semaphore.location.released);
}

int count_permits(const SemaphoreUse& semaphore) {
  // Giving none back is a step that changes nothing.
  semaphore.state.semaphore.release(0);
  semaphore.self.run.mark_idle();
  return semaphore.state.permits;
}

}  // namespace heddle::detail::plain
