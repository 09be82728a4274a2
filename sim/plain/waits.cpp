#include "plain/waits.hpp"

#include "kernel/no_verdict.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {

void move_expiry(Thread& thread, Nanos time) {
  Execution& run = thread.run;
  TaskState& task = thread.task;
  thread.wait.expiry.time = time = std::max(time, Nanos{0});
  if (task.running() || task.finished()) return;
  // A waiter in a queue is never stalled. Once it is notified, its step no longer times out.
  const bool is_queued_op = thread.wait.op == Op::wake || thread.wait.op == Op::changed;
  if (task.pending.op == Op::stall && !is_queued_op) task.deadline_after_stall = time;
  if (task.pending.op != thread.wait.op || task.pending.interrupted ||
      (is_queued_op && task.scheduling.wait_queue == nullptr))
    return;
  run.timeline.remove_deadline(task);
  task.pending.deadline = time;
  if (time <= run.now()) {
    task.pending.woken_by = run.steps();
    run.scheduler.interrupt(task);
  } else if (time != never) {
    run.timeline.add_deadline(task);
  }
}

void cut_wait_for_signal(Thread& thread) {
  if (!thread.wait.ends_on_signal() || std::exchange(thread.wait_was_cut, true)) return;
  thread.wait.expiry.on_wall_clock = false;
  move_expiry(thread, 0);
  thread.run.scheduler.dequeue(thread.task);
}

bool run_signal_handlers(Thread& self) {
  return !self.has_signal || self.host->system->run_signal_handlers(self);
}

std::string describe_uncancellable(const Thread& thread) {
  return thread.task.name +
         " may be cancelled asynchronously, but makes no call in which heddle can "
         "end it. Add pthread_testcancel to its loop.";
}

void give_up_on_overdue_cancellation(Execution& run, std::span<Thread* const> threads) {
  // Fewer steps than come before the first look for stuck threads.
  constexpr std::uint32_t most_checkpoints = 10;
  for (Thread* thread : threads) {
    if (thread == nullptr || !thread->cancel.is_due() || !thread->cancel.asynchronous ||
        thread->task.finished() || ++thread->cancel.checkpoints_overdue < most_checkpoints)
      continue;
    return record_no_verdict(run, describe_uncancellable(*thread));
  }
}

}  // namespace heddle::detail::plain
