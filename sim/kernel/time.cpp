// Sleeping and settling, and what happens when no task can move.
#include <algorithm>

#include "kernel/kernel.hpp"

namespace heddle::detail {

void Kernel::sleep_until(Nanos deadline) {
  const bool due = deadline <= now_;
  pass(clock_, Op::sleep, shut_gate_, deadline);
  if (due) idle();
}

void Kernel::stall(TaskState& self, Nanos length) {
  self.stalling = true;
  ++faults_.stalled;
  step(clock_, Op::stall, shut_gate_, saturating_add(now_, length));
  self.stalling = false;
  --faults_.stalled;
  --self.steps;
}

void Kernel::settle() { wait_in(settlers_, clock_, Op::settle, never); }

[[gnu::noinline]] bool Kernel::find_work() {
  while (movable_ == 0) {
    if (!withheld_.empty() && !spin_.hopeless(now_)) {
      release_withheld();
      continue;
    }
    if (tracker_ != nullptr) tracker_->on_quiet();
    // A stalled task is not blocked, only slow.
    const bool quiet = faults_.stalled == 0;
    if (quiet && !watches_.empty()) run_watches(When::idle);
    if (ending_) return false;
    if (quiet && !settlers_.empty()) {
      // Only one: what it does next may unsettle the run for the others.
      TaskState* settler = take_waiter(settlers_, true);
      if (ending_) return false;
      notify(*settler);
      settler->woken_by = 0;
    } else if (!withheld_.empty()) {
      advance_to(std::min(timers_.next_deadline(), spin_.horizon(now_)));
      release_withheld();
    } else if (timers_.size() != 0) {
      advance_to(timers_.next_deadline());
    } else {
      report_deadlock();
      return false;
    }
  }
  return true;
}

[[gnu::flatten]] void Kernel::advance_to(Nanos time) {
  if (time == never) return;
  now_ = time;
  last_timer_step_ = outcome_.steps;
  // With many timers, what the next two tasks will need is fetched while the heap is mended.
  const bool many = timers_.size() > too_many_for_the_cache;
  while (timers_.next_deadline() <= now_) {
    TaskState& task = *tasks_[timers_.first_task()];
    if (many) {
      tasks_[timers_.second_task()]->prefetch_fields();
      task.prefetch_stack();
    }
    timers_.remove(task);
    interrupt(task);
    spin_.progress();
  }
  if (many) tasks_[timers_.first_task()]->prefetch_stack();
}

}  // namespace heddle::detail
