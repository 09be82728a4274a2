// Lists of waiters, from which a notification picks.
#include "kernel/kernel.hpp"

namespace heddle::detail {

Wake Kernel::wait_in(TaskList& waiters, Object& object, Op op, Nanos deadline) {
  if (!ending_ && !observing_) {
    current_->enlisted = &waiters;
    enlisted_.add(waiters, *current_);
  }
  return step(object, op, shut_gate_, deadline);
}

void Kernel::delist(TaskState& task) {
  if (task.enlisted == nullptr) return;
  enlisted_.remove(*task.enlisted, task);
  task.enlisted = nullptr;
}

TaskState* Kernel::take_waiter(TaskList& waiters, bool any) {
  if (waiters.empty()) return nullptr;
  const std::size_t last = enlisted_[waiters].size() - 1;
  const std::size_t index = any && last != 0 ? ask(ChoiceKind::waiter, last) : last;
  TaskState* waiter = enlisted_[waiters][index];
  delist(*waiter);
  return waiter;
}

void Kernel::notify(TaskState& waiter, Object& object, Op op, Gate& gate) {
  --waiter.object->pending;
  if (waiter.has_timer) timers_.remove(waiter);
  const bool ready = waiter.place == Place::ready && !ending_;
  if (ready) count_out(waiter);
  announce(waiter, object, op, gate, never);
  waiter.cancellable = waiter.interrupted = false;
  if (ready) count_in(waiter);
  waiter.woken_by = outcome_.steps;
  // A cancellation of the waiter would have done something else had it come first.
  touch(waiter.self, true);
  if (tracker_ != nullptr) [[unlikely]]
    tracker_->on_enable(waiter);
  if (waiter.place == Place::parked) {
    // A lock that the notifier holds is about to come free, so parking would be wasted.
    if (gate.open || (gate.holder == current_ && !careful_)) {
      make_ready(waiter);
    } else {
      park(waiter);
    }
  }
  if (!gate.open && gate.holder != current_) check_for_cycle(waiter);
}

void Kernel::notify_all(TaskList& waiters) {
  while (TaskState* waiter = take_waiter(waiters, false)) notify(*waiter);
}

}  // namespace heddle::detail
