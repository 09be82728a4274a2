#include "kernel/teardown.hpp"

#include <exception>

#include "kernel/spawning.hpp"

namespace heddle::detail {
namespace {

// Enough for honest cleanup, and an end to one that spins or swallows every exception.
constexpr std::uint64_t cleanup_steps = 10'000;
constexpr std::uint64_t steps_per_throw = 500;

void leave_if_not_unwound(Execution& run) {
  if (run.task().unwinding == Unwinding::killed) discard_own_stack(run);
  if (run.task().unwinding == Unwinding::abandoned) abandon_task(run);
}

void resume(Execution& run, TaskState& task) {
  if (!task.finished()) task.scheduling.status = TaskStatus::running;
  run.switch_to(&task);
}

void unwind_tasks(Execution& run) {
  const auto is_stuck = [](const TaskState& task) {
    return task.scheduling.status == TaskStatus::blocked_in_cleanup && !task.pending.gate->open &&
           task.unwinding == Unwinding::allowed;
  };
  while (run.tasks.unfinished_count() != 0) {
    bool any_resumed = false;
    for (TaskId id = run.tasks.size(); id-- > 0;) {
      if (run.tasks[id].finished() || is_stuck(run.tasks[id])) continue;
      resume(run, run.tasks[id]);
      any_resumed = true;
    }
    if (any_resumed) continue;
    // Those who wait for a task to end can go on once it is given up.
    const std::vector<TaskState*> stuck = run.tasks.unfinished();
    for (TaskState* task : stuck) {
      if (task->pending.op != Op::join || task == stuck.front())
        task->unwinding = Unwinding::abandoned;
    }
  }
}

}  // namespace

void withdraw(Execution& run, TaskState& task) {
  run.scheduler.withdraw(task);
  run.timeline.remove_deadline(task);
}

void drop_pending_step(Execution& run, TaskState& task) {
  if (Object* object = std::exchange(task.pending.object, nullptr)) --object->pending;
  task.pending.gate = &run.scheduler.shut_gate();
  task.pending.interrupted = false;
}

[[gnu::noinline]] void tear_down(Execution& run) {
  for (TaskState* task : run.tasks.unfinished()) {
    withdraw(run, *task);
    task->scheduling.status = TaskStatus::awaiting_teardown;
    // From here on it counts the steps of the cleanup.
    task->steps = 0;
  }
  // Plain threads stand in C library calls and noexcept functions, so none is unwound. Their
  // stacks go back when the next run rewinds the pool.
  if (run.engine.threads) return;
  unwind_tasks(run);
  // Only now, since other tasks may have used what is on these stacks.
  for (TaskId id = 0; id < run.tasks.size(); ++id) {
    TaskState& task = run.tasks[id];
    if (task.unwinding == Unwinding::crashed) {
      run.engine.stacks.give_back(task.fiber.stack);
    } else if (task.unwinding != Unwinding::allowed) {
      resume(run, task);
    }
  }
}

void await_teardown(Execution& run) {
  run.leave_generator();
  if (run.phase() == Phase::ended) run.switch_to(nullptr);
  leave_if_not_unwound(run);
}

[[gnu::noinline]] Wake step_after_end(Execution& run) {
  TaskState& self = run.task();
  await_teardown(run);
  while (++self.steps < cleanup_steps) {
    const PendingStep step = self.pending;
    const bool throws =
        std::uncaught_exceptions() == 0 && self.shields == 0 && !traits(step.op).runs_in_cleanup;
    if (throws || step.gate->open || step.deadline != never) {
      drop_pending_step(run, self);
      if (throws) {
        self.steps += steps_per_throw;
        throw RunEnded{};
      }
      if (step.gate->open) return Wake::opened;
      run.timeline.skip_to(step.deadline);
      return Wake::timed_out;
    }
    self.scheduling.status = TaskStatus::blocked_in_cleanup;
    run.switch_to(nullptr);
    leave_if_not_unwound(run);
  }
  abandon_task(run);
}

[[gnu::noinline]] void start_after_end(Execution& run) {
  drop_pending_step(run, run.task());
  leave_if_not_unwound(run);
}

void abandon_task(Execution& run) {
  TaskState& self = run.task();
  drop_pending_step(run, self);
  self.unwinding = Unwinding::abandoned;
  mark_finished(run, self);
  run.switch_to(nullptr);
  discard_own_stack(run);
}

void discard_own_stack(Execution& run) {
  TaskState& self = run.task();
  run.engine.switcher.forget_frames(self.fiber);
  for (const LocalValue& local : self.locals) Switcher::forget_allocation(local.value);
  run.engine.stacks.give_back(self.fiber.stack);
  run.exit_to(nullptr);
}

}  // namespace heddle::detail
