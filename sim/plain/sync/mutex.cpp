#include "plain/sync/mutex.hpp"

#include <cerrno>
#include <heddle/task.hpp>

#include "plain/clocks.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {
namespace {

using Health = MutexState::Health;

/// The holder may be waiting on a condition, and so not have the lock just now.
void abandon_mutex(Thread& holder, Location& location) {
  auto& state = static_cast<MutexState&>(*location.sync);
  if (state.lock.holder() == &holder.task) state.lock.unlock_without_step();
  if (state.owner != &holder) return;
  state.owner = nullptr;
  if (std::ranges::count(holder.robust_mutexes, &state) != 0) state.health = Health::owner_died;
  holder.release(location.released);
}

[[gnu::noinline]] int take_robust_mutex(const MutexUse& mutex) {
  MutexState& state = mutex.state;
  if (state.health == Health::unrecoverable) {
    state.owner = nullptr;
    state.lock.unlock_without_step();
    mutex.self.note_released(mutex.location, abandon_mutex);
    return ENOTRECOVERABLE;
  }
  state.location = &mutex.location;
  mutex.self.robust_mutexes.push_back(&state);
  mutex.self.after_destructors = abandon_robust_mutexes;
  return state.health == Health::owner_died ? EOWNERDEAD : 0;
}

/// The caller has just got the lock.
int take_ownership(const MutexUse& mutex, MutexType type) {
  mutex.state.owner = &mutex.self;
  mutex.state.depth = 1;
  mutex.self.acquire(mutex.location.released);
  return type.robust ? take_robust_mutex(mutex) : 0;
}

void give_up_ownership(const MutexUse& mutex, MutexType type) {
  MutexState& state = mutex.state;
  state.owner = nullptr;
  mutex.self.release(mutex.location.released);
  if (!type.robust) [[likely]]
    return;
  std::erase(mutex.self.robust_mutexes, &state);
  if (state.health == Health::owner_died) state.health = Health::unrecoverable;
}

[[gnu::noinline]] int lock_or_give_up(const MutexUse& mutex, Expiry expiry) {
  Execution& run = mutex.self.run;
  if (expiry.time != never) run.outcome.new_extra_steps.unlocks = !run.rules.extra_steps.unlocks;
  if (expiry.time == no_wait) return mutex.state.lock.try_lock() ? 0 : EBUSY;
  const Waiting waiting(mutex.self, expiry, Op::lock, false);
  if (mutex.state.lock.try_lock_until(deadline_at(waiting.deadline))) return 0;
  return expiry.is_valid ? ETIMEDOUT : EINVAL;
}

/// A wait gives up one level of a recursive mutex, so one that is held more than once stays held.
[[gnu::noinline]] bool wait_while_holding(ConditionState& condition, const Nanos& deadline) {
  MutexState::NonRecursiveLock stand_in;
  stand_in.lock();
  const bool notified = condition.waiters.wait(stand_in, deadline);
  stand_in.unlock_without_step();
  return notified;
}

}  // namespace

int lock_mutex(const MutexUse& mutex, MutexType type, Expiry expiry) {
  Thread& self = mutex.self;
  MutexState& state = mutex.state;
  if (self.run.watches.active()) {
    state.lock.lock();
    return 0;
  }
  if (state.owner == &self) {
    if (type.recursive) {
      ++state.depth;
      return 0;
    }
    if (type.error_checking && (expiry.time != no_wait || type.owner_in_kernel)) return EDEADLK;
  }
  if (state.is_hidden) [[unlikely]] {
    while (state.owner != nullptr) heddle::yield();
  } else if (expiry.time == never && !self.cancel.can_unwind) {
    state.lock.lock();
  } else if (const int error = lock_or_give_up(mutex, expiry)) {
    return error;
  }
  self.note_held(mutex.location, abandon_mutex);
  return take_ownership(mutex, type);
}

int unlock_mutex(const MutexUse& mutex, MutexType type) {
  Thread& self = mutex.self;
  MutexState& state = mutex.state;
  if (self.run.watches.active()) return 0;
  if (state.owner != &self && type.checks_owner()) return EPERM;
  if (state.owner == &self && --state.depth != 0)
    return type.robust && state.health == Health::owner_died ? ENOTRECOVERABLE : 0;
  if (state.is_hidden) [[unlikely]] {
    give_up_ownership(mutex, type);
    self.note_released(mutex.location, abandon_mutex);
    return 0;
  }
  if (state.owner != &self || self.run.rules.extra_steps.unlocks) {
    state.lock.unlock();
  } else {
    state.lock.unlock_without_step();
  }
  give_up_ownership(mutex, type);
  self.note_released(mutex.location, abandon_mutex);
  return 0;
}

int make_consistent(const MutexUse& mutex) {
  if (mutex.state.health != Health::owner_died || mutex.state.owner == nullptr) return EINVAL;
  mutex.state.health = Health::sound;
  return 0;
}

void abandon_robust_mutexes(Thread& self) {
  for (MutexState* state : self.robust_mutexes) {
    state->lock.unlock();
    state->health = Health::owner_died;
    state->owner = nullptr;
    self.release(state->location->released);
  }
  self.robust_mutexes.clear();
}

int wait_on_condition(ConditionState& condition, const MutexUse& mutex, MutexType type,
                      Expiry expiry) {
  MutexState& state = mutex.state;
  if (!expiry.is_valid) return EINVAL;
  if (state.owner != &mutex.self && type.checks_owner()) return EPERM;
  const Waiting waiting(mutex.self, expiry, Op::wake, true);
  if (state.owner == &mutex.self && state.depth > 1) [[unlikely]] {
    condition.mutex = nullptr;
    return wait_while_holding(condition, waiting.deadline) ? 0 : ETIMEDOUT;
  }
  condition.mutex = &state;
  give_up_ownership(mutex, type);
  const bool notified = condition.waiters.wait(state.lock, waiting.deadline);
  if (const int error = take_ownership(mutex, type)) return error;
  if (!notified || !mutex.self.cancel.is_due()) [[likely]]
    return notified ? 0 : ETIMEDOUT;
  // As in glibc, a waiter that is cancelled passes on what may have been a notification.
  condition.waiters.notify_without_step(false);
  return ETIMEDOUT;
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
