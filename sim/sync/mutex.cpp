#include <fmt/format.h>

#include <heddle/condition_variable.hpp>
#include <heddle/mutex.hpp>

#include "kernel/choosing.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {
namespace {

/// Unlocking is done by destructors, so this must not throw.
[[gnu::cold, gnu::noinline]] void fail_for_misuse(Execution& run, std::string_view action,
                                                  const Object& lock, const TaskState* holder) {
  fail_without_throwing(
      run, "misuse",
      fmt::format("{} {} {}, which {}", run.task().name, action, name_of(lock),
                  holder != nullptr ? holder->name + " holds" : "it does not hold"));
}

}  // namespace

// A lock that outlives its run starts the next one free, whoever held it.
inline void Lock::register_in(Execution& run) {
  if (!run.register_object(object_)) return;
  free_ = {.open = true};
  depth_ = 0;
}

inline bool Lock::acquire(Op op, Nanos deadline) {
  Execution& run = Execution::current("Mutex");
  register_in(run);
  if (run.watches.active()) [[unlikely]] {
    run.watches.pass_through(object_, free_);
    return true;
  }
  TaskState& self = run.task();
  if (recursive_ && free_.holder == &self) {
    run.step(object_, op);
  } else if (run.step(object_, op, free_, deadline) != Wake::opened) {
    return false;
  }
  run.scheduler.set_gate(free_, false);
  free_.holder = &self;
  ++depth_;
  return true;
}

[[gnu::flatten]] void Lock::lock() { acquire(Op::lock, never); }

bool Lock::try_lock() { return acquire(Op::try_lock, -never); }

bool Lock::try_lock_until(Deadline when) { return acquire(Op::lock, when.time); }

[[gnu::flatten]] void Lock::unlock() {
  Execution& run = Execution::current("Mutex");
  if (run.watches.active()) [[unlikely]]
    return;
  register_in(run);
  run.step(object_, Op::unlock);
  if (free_.holder != &run.task()) [[unlikely]] {
    fail_for_misuse(run, "unlocked", object_, free_.holder);
    return;
  }
  if (--depth_ != 0) return;
  free_.holder = nullptr;
  run.scheduler.set_gate(free_, true);
}

void Lock::unlock_without_step() {
  Execution& run = *current_run;
  if (run.recording()) [[unlikely]] {
    run.journal->note("unlock " + name_of(object_));
    run.journal->note_release(object_);
  }
  run.touch(object_, true);
  depth_ = 0;
  free_.holder = nullptr;
  run.scheduler.set_gate(free_, true);
}

[[gnu::flatten]] bool Condition::wait(Lock& lock, const Nanos& deadline) {
  Execution& run = Execution::current("ConditionVariable");
  TaskState& self = run.task();
  lock.register_in(run);
  run.step(object_, Op::wait);
  if (lock.free_.holder != &self) [[unlikely]] {
    fail_for_misuse(run, "waited on a condition with", lock.object_, lock.free_.holder);
    throw RunEnded{};
  }
  cancellation_point();
  run.touch(lock.object_, true);

  const std::uint32_t depth = std::exchange(lock.depth_, 0);
  if (run.recording()) [[unlikely]]
    run.journal->note_release(lock.object_);
  lock.free_.holder = nullptr;
  run.scheduler.set_gate(lock.free_, true);
  self.wait_data = &lock;

  Wake wake = Wake::opened;
  // A wake-up for no reason is never the only way on: that would hide a deadlock.
  bool spurious = choose_spurious(run);
  if (spurious && deadline == never && !others_can_go_on(run)) {
    spurious = false;
    run.touch_everything();
  }
  if (spurious) {
    if (run.recording()) run.journal->describe_step("-> spurious wake-up");
    lock.lock();
  } else {
    // A notification turns this step into the one that takes the lock.
    wake = wait_in(run, waiters_, object_, Op::wake, deadline);
    if (wake != Wake::opened) lock.lock();
  }
  run.scheduler.set_gate(lock.free_, false);
  lock.free_.holder = &self;
  lock.depth_ = depth;
  return unless_cancelled(wake);
}

inline void Condition::move_to_lock(Execution& run, TaskState& waiter) {
  Lock& lock = *static_cast<Lock*>(waiter.wait_data);
  if (run.recording()) [[unlikely]]
    run.journal->describe_step("-> " + waiter.name);
  detail::notify(run, waiter, lock.object_, Op::lock, lock.free_);
}

inline void Condition::wake(Execution& run, bool all) {
  if (all) {
    while (TaskState* waiter = take_last_waiter(run, waiters_)) move_to_lock(run, *waiter);
  } else if (TaskState* waiter = take_any_waiter(run, waiters_)) {
    move_to_lock(run, *waiter);
  }
}

[[gnu::flatten]] void Condition::notify_one() {
  Execution& run = Execution::current("ConditionVariable");
  run.step(object_, Op::notify);
  wake(run, false);
}

void Condition::notify_all() {
  Execution& run = Execution::current("ConditionVariable");
  run.step(object_, Op::notify);
  wake(run, true);
}

void Condition::notify_without_step(bool all) {
  Execution& run = *current_run;
  run.touch(object_, true);
  run.scheduler.set_effect(Effect::progress);
  if (run.recording()) [[unlikely]]
    run.journal->note("notify " + name_of(object_));
  wake(run, all);
}

}  // namespace heddle::detail

namespace heddle {

using detail::Execution;
using detail::Op;

void SharedMutex::register_in(Execution& run) {
  if (!run.register_object(object_)) return;
  free_ = no_writer_ = {.open = true};
  readers_ = 0;
}

void SharedMutex::update(Execution& run, detail::TaskState* writer) {
  free_.holder = no_writer_.holder = writer;
  run.scheduler.set_gate(free_, writer == nullptr && readers_ == 0);
  run.scheduler.set_gate(no_writer_, writer == nullptr);
}

bool SharedMutex::try_lock_until(detail::Deadline when) {
  Execution& run = Execution::current("SharedMutex");
  register_in(run);
  if (run.watches.active()) {
    run.watches.pass_through(object_, no_writer_);
    return true;
  }
  if (!unless_cancelled(run.step(object_, Op::lock, free_, when.time))) return false;
  update(run, &run.task());
  return true;
}

void SharedMutex::unlock() {
  Execution& run = Execution::current("SharedMutex");
  if (run.watches.active()) return;
  register_in(run);
  run.step(object_, Op::unlock);
  if (free_.holder != &run.task()) {
    detail::fail_for_misuse(run, "unlocked", object_, free_.holder);
    return;
  }
  update(run, nullptr);
}

bool SharedMutex::try_lock_shared_until(detail::Deadline when) {
  Execution& run = Execution::current("SharedMutex");
  register_in(run);
  if (run.watches.active()) {
    run.watches.pass_through(object_, no_writer_);
    return true;
  }
  if (!unless_cancelled(run.step(object_, Op::lock_shared, no_writer_, when.time))) return false;
  ++readers_;
  run.task().shared_locks.push_back(object_.id);
  update(run, nullptr);
  return true;
}

void SharedMutex::unlock_shared() {
  Execution& run = Execution::current("SharedMutex");
  if (run.watches.active()) return;
  register_in(run);
  run.step(object_, Op::unlock_shared);
  std::vector<std::uint32_t>& held = run.task().shared_locks;
  const auto share = std::ranges::find(held, object_.id);
  if (share == held.end()) {
    detail::fail_for_misuse(run, "unlocked a share of", object_, nullptr);
    return;
  }
  held.erase(share);
  --readers_;
  update(run, nullptr);
}

}  // namespace heddle
