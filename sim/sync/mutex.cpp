#include <fmt/format.h>

#include <heddle/condition_variable.hpp>
#include <heddle/mutex.hpp>

#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

/// Unlocking is done by destructors, so this must not throw.
[[gnu::cold, gnu::noinline]] void misuse(Kernel& kernel, std::string_view deed, const Object& lock,
                                         const TaskState* holder) {
  kernel.fail_quietly(
      "misuse", fmt::format("{} {} {}, which {}", kernel.task().name, deed, Kernel::name_of(lock),
                            holder != nullptr ? holder->name + " holds" : "it does not hold"));
}

}  // namespace

// A lock that outlives its run starts the next one free, whoever held it.
inline void Lock::enter(Kernel& kernel) {
  if (!kernel.enter(object_)) return;
  free_ = {.open = true};
  depth_ = 0;
}

inline bool Lock::acquire(Op op, Nanos deadline) {
  Kernel& kernel = Kernel::current("Mutex");
  enter(kernel);
  if (kernel.observing()) [[unlikely]] {
    kernel.peek_through(object_, free_);
    return true;
  }
  TaskState& self = kernel.task();
  if (recursive_ && free_.holder == &self) {
    kernel.step(object_, op);
  } else if (kernel.step(object_, op, free_, deadline) != Wake::opened) {
    return false;
  }
  kernel.set_gate(free_, false);
  free_.holder = &self;
  ++depth_;
  return true;
}

[[gnu::flatten]] void Lock::lock() { acquire(Op::lock, never); }

bool Lock::try_lock() { return acquire(Op::try_lock, -never); }

bool Lock::try_lock_until(Deadline when) { return acquire(Op::lock, when.time); }

[[gnu::flatten]] void Lock::unlock() {
  Kernel& kernel = Kernel::current("Mutex");
  if (kernel.observing()) [[unlikely]]
    return;
  enter(kernel);
  kernel.step(object_, Op::unlock);
  if (free_.holder != &kernel.task()) [[unlikely]] {
    misuse(kernel, "unlocked", object_, free_.holder);
    return;
  }
  if (--depth_ != 0) return;
  free_.holder = nullptr;
  kernel.set_gate(free_, true);
}

void Lock::unlock_without_step() {
  Kernel& kernel = *running_kernel;
  if (kernel.recording()) [[unlikely]]
    kernel.note("unlock " + Kernel::name_of(object_));
  kernel.touch(object_, true);
  depth_ = 0;
  free_.holder = nullptr;
  kernel.set_gate(free_, true);
}

[[gnu::flatten]] bool Condition::wait(Lock& lock, Nanos deadline) {
  Kernel& kernel = Kernel::current("ConditionVariable");
  TaskState& self = kernel.task();
  lock.enter(kernel);
  kernel.step(object_, Op::wait);
  if (lock.free_.holder != &self) [[unlikely]] {
    misuse(kernel, "waited on a condition with", lock.object_, lock.free_.holder);
    throw RunEnded{};
  }
  cancellation_point();
  kernel.touch(lock.object_, true);

  const std::uint32_t depth = std::exchange(lock.depth_, 0);
  lock.free_.holder = nullptr;
  kernel.set_gate(lock.free_, true);
  self.relock = &lock;

  Wake wake = Wake::opened;
  // A wake-up for no reason is never the only way on: that would hide a deadlock.
  bool spurious = kernel.choose_spurious();
  if (spurious && deadline == never && !kernel.others_can_move()) {
    spurious = false;
    kernel.touch_everything();
  }
  if (spurious) {
    if (kernel.recording()) kernel.describe_step("-> spurious wake-up");
    lock.lock();
  } else {
    // A notification turns this step into the one that takes the lock.
    wake = kernel.wait_in(waiters_, object_, Op::wake, deadline);
    if (wake != Wake::opened) lock.lock();
  }
  kernel.set_gate(lock.free_, false);
  lock.free_.holder = &self;
  lock.depth_ = depth;
  return Kernel::passed(wake);
}

inline void Condition::hand_over(Kernel& kernel, TaskState& waiter) {
  Lock& lock = *static_cast<Lock*>(waiter.relock);
  if (kernel.recording()) [[unlikely]]
    kernel.describe_step("-> " + waiter.name);
  kernel.notify(waiter, lock.object_, Op::lock, lock.free_);
}

inline void Condition::wake(Kernel& kernel, bool all) {
  while (TaskState* waiter = kernel.take_waiter(waiters_, !all)) {
    hand_over(kernel, *waiter);
    if (!all) return;
  }
}

[[gnu::flatten]] void Condition::notify_one() {
  Kernel& kernel = Kernel::current("ConditionVariable");
  kernel.step(object_, Op::notify);
  wake(kernel, false);
}

void Condition::notify_all() {
  Kernel& kernel = Kernel::current("ConditionVariable");
  kernel.step(object_, Op::notify);
  wake(kernel, true);
}

void Condition::notify_without_step(bool all) {
  Kernel& kernel = *running_kernel;
  kernel.touch(object_, true);
  kernel.progress();
  if (kernel.recording()) [[unlikely]]
    kernel.note("notify " + Kernel::name_of(object_));
  wake(kernel, all);
}

}  // namespace heddle::detail

namespace heddle {

using detail::Kernel;
using detail::Op;

void SharedMutex::enter(Kernel& kernel) {
  if (!kernel.enter(object_)) return;
  free_ = no_writer_ = {.open = true};
  readers_ = 0;
}

void SharedMutex::update(Kernel& kernel, detail::TaskState* writer) {
  free_.holder = no_writer_.holder = writer;
  kernel.set_gate(free_, writer == nullptr && readers_ == 0);
  kernel.set_gate(no_writer_, writer == nullptr);
}

bool SharedMutex::try_lock_until(detail::Deadline when) {
  Kernel& kernel = Kernel::current("SharedMutex");
  enter(kernel);
  if (kernel.observing()) {
    kernel.peek_through(object_, no_writer_);
    return true;
  }
  if (!kernel.pass(object_, Op::lock, free_, when.time)) return false;
  update(kernel, &kernel.task());
  return true;
}

void SharedMutex::unlock() {
  Kernel& kernel = Kernel::current("SharedMutex");
  if (kernel.observing()) return;
  enter(kernel);
  kernel.step(object_, Op::unlock);
  if (free_.holder != &kernel.task()) {
    detail::misuse(kernel, "unlocked", object_, free_.holder);
    return;
  }
  update(kernel, nullptr);
}

bool SharedMutex::try_lock_shared_until(detail::Deadline when) {
  Kernel& kernel = Kernel::current("SharedMutex");
  enter(kernel);
  if (kernel.observing()) {
    kernel.peek_through(object_, no_writer_);
    return true;
  }
  if (!kernel.pass(object_, Op::lock_shared, no_writer_, when.time)) return false;
  ++readers_;
  kernel.task().shared_locks.push_back(object_.id);
  update(kernel, nullptr);
  return true;
}

void SharedMutex::unlock_shared() {
  Kernel& kernel = Kernel::current("SharedMutex");
  if (kernel.observing()) return;
  enter(kernel);
  kernel.step(object_, Op::unlock_shared);
  std::vector<std::uint32_t>& held = kernel.task().shared_locks;
  const auto share = std::ranges::find(held, object_.id);
  if (share == held.end()) {
    detail::misuse(kernel, "unlocked a share of", object_, nullptr);
    return;
  }
  held.erase(share);
  --readers_;
  update(kernel, nullptr);
}

}  // namespace heddle
