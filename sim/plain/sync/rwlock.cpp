#include "plain/sync/rwlock.hpp"

#include <cerrno>

#include "plain/clocks.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {
namespace {

void update_gates(Execution& run, RwLockState& state) {
  TaskState* writer = state.owner != nullptr ? &state.owner->task : nullptr;
  state.for_writers.holder = state.for_readers.holder = writer;
  run.scheduler.set_gate(state.for_writers, writer == nullptr && state.readers == 0);
  run.scheduler.set_gate(state.for_readers, writer == nullptr && state.writers_ahead == 0);
}

/// Has a value if the call is over without a wait.
std::optional<int> refuse_rwlock(const RwLockUse& rwlock, Expiry expiry) {
  Execution& run = rwlock.self.run;
  if (!expiry.is_valid) return EINVAL;
  if (run.watches.active()) {
    run.register_object(rwlock.state.object);
    run.watches.pass_through(rwlock.state.object, rwlock.state.for_readers);
    return 0;
  }
  if (rwlock.state.owner == &rwlock.self && expiry.time != no_wait) return EDEADLK;
  return std::nullopt;
}

int pass_rwlock_gate(const RwLockUse& rwlock, Op op, Gate& gate, Expiry expiry) {
  const Waiting waiting(rwlock.self, expiry, op, false);
  if (rwlock.self.run.step(rwlock.state.object, op, gate, waiting.deadline) != Wake::opened)
    return expiry.time == no_wait ? EBUSY : ETIMEDOUT;
  rwlock.self.acquire(rwlock.location.released);
  return 0;
}

void abandon_rwlock(Thread& holder, Location& location) {
  auto& state = static_cast<RwLockState&>(*location.sync);
  if (state.owner == &holder) {
    state.owner = nullptr;
    holder.release(location.released);
  } else {
    --state.readers;
    std::erase(holder.task.shared_locks, state.object.id);
    holder.release(state.released_by_readers);
  }
  update_gates(holder.run, state);
}

void abandon_place_ahead(Thread& writer, Location& location) {
  auto& state = static_cast<RwLockState&>(*location.sync);
  --state.writers_ahead;
  update_gates(writer.run, state);
}

}  // namespace

int lock_for_reading(const RwLockUse& rwlock, Expiry expiry) {
  RwLockState& state = rwlock.state;
  if (const std::optional<int> result = refuse_rwlock(rwlock, expiry)) return *result;
  if (const int error = pass_rwlock_gate(rwlock, Op::lock_shared, state.for_readers, expiry))
    return error;
  ++state.readers;
  rwlock.self.note_held(rwlock.location, abandon_rwlock);
  rwlock.self.task.shared_locks.push_back(state.object.id);
  update_gates(rwlock.self.run, state);
  return 0;
}

int lock_for_writing(const RwLockUse& rwlock, bool prefers_writers, Expiry expiry) {
  Thread& self = rwlock.self;
  RwLockState& state = rwlock.state;
  if (const std::optional<int> result = refuse_rwlock(rwlock, expiry)) return *result;
  const bool goes_ahead = prefers_writers && expiry.time != no_wait;
  if (goes_ahead) {
    // Readers can tell when it has arrived, so that is a step of its own.
    self.run.step(state.object, Op::wait);
    ++state.writers_ahead;
    self.note_held(rwlock.location, abandon_place_ahead);
    update_gates(self.run, state);
  }
  const int error = pass_rwlock_gate(rwlock, Op::lock, state.for_writers, expiry);
  if (goes_ahead) {
    --state.writers_ahead;
    self.note_released(rwlock.location, abandon_place_ahead);
  }
  if (error == 0) {
    self.acquire(state.released_by_readers);
    state.owner = &self;
    self.note_held(rwlock.location, abandon_rwlock);
  }
  update_gates(self.run, state);
  return error;
}

void unlock_rwlock(const RwLockUse& rwlock) {
  Thread& self = rwlock.self;
  RwLockState& state = rwlock.state;
  if (self.run.watches.active()) return;
  if (state.owner == &self) {
    self.run.step(state.object, Op::unlock);
    state.owner = nullptr;
    self.release(rwlock.location.released);
  } else {
    self.run.step(state.object, Op::unlock_shared);
    std::vector<std::uint32_t>& held = self.task.shared_locks;
    const auto share = std::ranges::find(held, state.object.id);
    if (share == held.end()) {
      fail(self.run, "misuse",
           fmt::format("{} unlocked {}, which it does not hold", self.task.name,
                       name_of(state.object)));
    }
    held.erase(share);
    --state.readers;
    self.release(state.released_by_readers);
  }
  self.note_released(rwlock.location, abandon_rwlock);
  update_gates(self.run, state);
}

}  // namespace heddle::detail::plain
