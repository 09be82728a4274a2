#include "plain/sync/mutex.hpp"

#include <cerrno>

#include "plain/clocks.hpp"

namespace heddle::detail::plain {

int lock_mutex(const MutexUse& mutex, MutexType type, Nanos deadline) {
  Thread& self = mutex.self;
  MutexState& state = mutex.state;
  if (self.run.watches.active()) {
    state.lock.lock();
    return 0;
  }
  if (state.owner == &self && type == MutexType::recursive) {
    ++state.depth;
    return 0;
  }
  if (state.owner == &self && type == MutexType::error_checking && deadline != no_wait)
    return EDEADLK;
  if (deadline == never) {
    state.lock.lock();
  } else {
    self.run.outcome.new_extra_steps.unlocks = !self.run.rules.extra_steps.unlocks;
    if (deadline == no_wait && !state.lock.try_lock()) return EBUSY;
    if (deadline != no_wait && !state.lock.try_lock_until(deadline_at(deadline))) return ETIMEDOUT;
  }
  state.owner = &self;
  state.depth = 1;
  self.acquire(mutex.location.released);
  return 0;
}

int unlock_mutex(const MutexUse& mutex, MutexType type) {
  Thread& self = mutex.self;
  MutexState& state = mutex.state;
  if (self.run.watches.active()) return 0;
  if (state.owner != &self && type == MutexType::error_checking) return EPERM;
  if (state.owner == &self && --state.depth != 0) return 0;
  if (state.owner != &self || self.run.rules.extra_steps.unlocks) {
    state.lock.unlock();
  } else {
    state.lock.unlock_without_step();
  }
  state.owner = nullptr;
  self.release(mutex.location.released);
  return 0;
}

int wait_on_condition(ConditionState& condition, const MutexUse& mutex, Nanos deadline) {
  MutexState& state = mutex.state;
  condition.mutex = &state;
  const std::uint32_t depth = state.depth;
  mutex.self.release(mutex.location.released);
  state.owner = nullptr;
  const bool notified = condition.waiters.wait(state.lock, deadline);
  state.owner = &mutex.self;
  state.depth = depth;
  mutex.self.acquire(mutex.location.released);
  return notified ? 0 : ETIMEDOUT;
}

void notify_condition(const ConditionUse& condition, bool all) {
  Condition& waiters = condition.state.waiters;
  // Nobody can begin or end a wait while the caller holds the mutex, so nobody can come between.
  if (condition.state.mutex != nullptr && condition.state.mutex->owner == &condition.self) {
    waiters.notify_without_step(all);
  } else {
    all ? waiters.notify_all() : waiters.notify_one();
  }
}

}  // namespace heddle::detail::plain
