#pragma once

#include <heddle/semaphore.hpp>

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

struct SemaphoreState : SyncState {
  explicit SemaphoreState(int initial) : semaphore(initial), permits(initial) {}

  Semaphore semaphore;
  int permits;
};

using SemaphoreUse = Use<SemaphoreState>;

/// 0, or an error number of POSIX.
int take_permit(const SemaphoreUse& semaphore, Nanos deadline);
void give_permit(const SemaphoreUse& semaphore);
int count_permits(const SemaphoreUse& semaphore);

}  // namespace heddle::detail::plain
