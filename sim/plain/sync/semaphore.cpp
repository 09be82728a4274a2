#include "plain/sync/semaphore.hpp"

#include <cerrno>
#include <climits>

#include "plain/clocks.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {

int take_permit(const SemaphoreUse& semaphore, Expiry expiry) {
  if (!expiry.is_valid) return EINVAL;
  const Waiting waiting(semaphore.self, expiry, Op::acquire, expiry.time != no_wait);
  if (!semaphore.state.semaphore.try_acquire_until(deadline_at(waiting.deadline)))
    return expiry.time == no_wait ? EAGAIN : ETIMEDOUT;
  --semaphore.state.permits;
  semaphore.self.acquire(semaphore.location.released);
  return 0;
}

int give_permit(const SemaphoreUse& semaphore) {
  if (semaphore.state.permits >= SEM_VALUE_MAX) return EOVERFLOW;
  semaphore.state.semaphore.release();
  ++semaphore.state.permits;
  semaphore.self.release(semaphore.location.released);
  return 0;
}

int count_permits(const SemaphoreUse& semaphore) {
  // Giving none back is a step that changes nothing.
  semaphore.state.semaphore.release(0);
  semaphore.self.run.mark_idle();
  return static_cast<int>(std::min<std::int64_t>(semaphore.state.permits, SEM_VALUE_MAX));
}

}  // namespace heddle::detail::plain
