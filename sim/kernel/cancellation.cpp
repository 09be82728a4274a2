#include "kernel/cancellation.hpp"

#include <exception>

namespace heddle::detail {

bool may_be_cancelled(const Execution& run, const TaskState& task) {
  // A throw while another exception unwinds would terminate the process.
  return task.shields == 0 && task.cancellation != Cancellation::delivered &&
         !(run.engine.threads ? std::uncaught_exceptions() != 0
                              : run.engine.switcher.is_unwinding());
}

void request_cancellation(Execution& run, TaskState& target) {
  run.touch(target.self, true);
  if (target.finished() || target.cancellation != Cancellation::none) return;
  target.cancellation = Cancellation::requested;
  if (target.running() || !target.pending.cancellable) return;
  target.pending.woken_by = run.steps();
  run.scheduler.interrupt(target);
}

bool take_cancellation(Execution& run) {
  TaskState& self = run.task();
  run.touch(self.self, false);
  if (self.cancellation != Cancellation::requested || run.watches.active() ||
      !may_be_cancelled(run, self))
    return false;
  self.cancellation = Cancellation::delivered;
  return true;
}

}  // namespace heddle::detail
