#pragma once

#include <heddle/semaphore.hpp>

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

struct SemaphoreState : SyncState {
  explicit SemaphoreState(int initial) : semaphore(initial), permits(initial) {}

  Semaphore semaphore;
  std::int64_t permits;
};

using SemaphoreUse = Use<SemaphoreState>;

// These two give 0, or an error number of POSIX. The first is a cancellation point.
int take_permit(const SemaphoreUse& semaphore, Expiry expiry);
int give_permit(const SemaphoreUse& semaphore);
int count_permits(const SemaphoreUse& semaphore);

}  // namespace heddle::detail::plain
