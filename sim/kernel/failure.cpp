#include "kernel/failure.hpp"

#include <fmt/format.h>

#include <exception>

#include "kernel/teardown.hpp"

namespace heddle::detail {
namespace {

void list_tasks(Execution& run) {
  for (TaskId id = 0; id < run.tasks.size(); ++id)
    run.outcome.tasks.push_back({run.tasks[id].name, run.tasks[id].key});
}

}  // namespace

bool record_failure_here(Execution& run, std::string_view property, std::string message) {
  if (run.ended() || run.watches.ignores_failure()) return false;
  Outcome& outcome = run.outcome;
  outcome.property = property;
  outcome.message = std::move(message);
  outcome.backtrace = run.journal != nullptr ? run.journal->capture_backtrace() : 0;
  outcome.site = run.in_task() ? run.task().site : nullptr;
  list_tasks(run);
  if (run.engine.threads && run.journal != nullptr) {
    for (const TaskState* task : run.tasks.unfinished()) {
      outcome.stacks.push_back(
          {task->id, task->steps == 0 ? "not started yet; it was made here" : "",
           task->running() ? outcome.backtrace : run.journal->backtrace_of(*task)});
    }
  }
  run.end(Ending::failed);
  return true;
}

[[gnu::noinline]] void record_failure(Execution& run, const Diagnosis& diagnosis) {
  if (!record_failure_here(run, diagnosis.property, diagnosis.message)) return;
  run.outcome.backtrace = 0;
  run.outcome.site = nullptr;
  run.outcome.culprits = diagnosis.culprits;
}

[[gnu::noinline]] void fail_without_throwing(Execution& run, std::string_view property,
                                             std::string message) {
  record_failure_here(run, property, std::move(message));
  if (!run.watches.active()) await_teardown(run);
}

[[gnu::noinline]] void end_without_failure(Execution& run, Ending ending, std::string message) {
  if (!run.ended()) run.outcome.message = std::move(message);
  run.end(ending);
  if (!run.watches.active()) await_teardown(run);
}

void end_boot(Execution& run, Remains remains) {
  if (!run.ended()) {
    run.outcome.remains = std::move(remains);
    list_tasks(run);
  }
  end_without_failure(run, Ending::passed);
}

[[gnu::noinline]] void fail(Execution& run, std::string_view property, std::string message) {
  fail_without_throwing(run, property, std::move(message));
  throw RunEnded{};
}

void fail(Execution& run, std::string_view property, std::string message,
          std::vector<TaskActivity> culprits) {
  if (record_failure_here(run, property, std::move(message))) {
    run.outcome.backtrace = 0;
    run.outcome.culprits = std::move(culprits);
  }
  fail(run, property, "");
}

[[gnu::noinline]] void fail_with_current_exception(Execution& run, std::string_view thrower) {
  fail_without_throwing(run, "exception",
                        fmt::format("{} threw: {}", thrower, describe_current_exception()));
}

void translate_exception(Execution& run) {
  if (run.engine.translate_exception != nullptr) run.engine.translate_exception(run);
}

[[gnu::noinline]] void fail_on_lock_cycle(Execution& run, const TaskState& waiter) {
  if (!run.ended() && is_in_lock_cycle(waiter))
    record_failure(run, diagnose_lock_cycle(run, waiter));
}

void crash(Execution& run, std::string_view property, std::string message) {
  TaskState& self = run.task();
  run.watches.abort();
  record_failure_here(run, property, std::move(message));
  run.leave_generator();
  withdraw(run, self);
  drop_pending_step(run, self);
  run.engine.switcher.forget_frames(self.fiber);
  // Whatever the task broke, the others might trip over it as they unwind.
  for (TaskState* task : run.tasks.unfinished()) task->unwinding = Unwinding::abandoned;
  self.unwinding = Unwinding::crashed;
  if (!self.finished()) run.tasks.count_finished();
  self.scheduling.status = TaskStatus::finished;
  run.exit_to(nullptr);
}

[[gnu::noinline]] void crash_by_stack_overflow(Execution& run) {
  crash(run, "crash",
        fmt::format(
            "stack overflow in {}; look for endless recursion, or raise stack_size from {} KiB",
            run.task().name, run.rules.stack_size >> 10));
}

void fail_on_terminate(Execution& run) {
  const TaskState& self = run.task();
  run.watches.abort();
  if (!run.ended()) {
    std::string message = self.name + " called std::terminate";
    if (std::current_exception()) message += " over: " + describe_current_exception();
    if (self.cancellation == Cancellation::delivered)
      message += "; a destructor or noexcept function that waits needs a heddle::Shield";
    record_failure_here(run, "crash", std::move(message));
  }
  await_teardown(run);
  abandon_task(run);
}

void destroyed_in_use(Object& object) noexcept {
  if (current_run == nullptr || object.run != current_run->id()) return;
  Execution& run = *current_run;
  record_failure(run, diagnose_destroyed_in_use(run, object));
  await_teardown(run);
  for (TaskState* task : run.tasks.unfinished()) {
    if (task->pending.object != &object) continue;
    // Even unwinding it could touch the object.
    drop_pending_step(run, *task);
    task->unwinding = Unwinding::abandoned;
  }
}

}  // namespace heddle::detail
