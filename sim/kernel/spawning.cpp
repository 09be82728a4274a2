#include "kernel/spawning.hpp"

#include <stdexcept>
#include <system_error>

#include "kernel/diagnosis.hpp"
#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "kernel/teardown.hpp"

namespace heddle::detail {
namespace {

void run_task_body(Execution& run, TaskState& self) {
  const TaskBody& body = self.body;
  try {
    if (!run.ended()) body.call(body.closure);
  } catch (const Cancelled&) {
    if (self.cancellation != Cancellation::delivered) {
      fail_without_throwing(run, "exception",
                            self.name + " threw Cancelled, but nobody had cancelled it");
    }
  } catch (const RunEnded&) {
    // The stack is unwound, which is all that was asked.
  } catch (...) {
    translate_exception(run);
    if (body.on_error != nullptr && !run.ended()) {
      body.on_error(body.owner);
    } else {
      fail_with_current_exception(run, self.name);
    }
  }
  ++self.shields;
  body.destroy(body.closure);
  // A destructor may make further task-local values.
  while (!self.locals.empty()) {
    const std::size_t index = self.locals.size() - 1;
    self.locals[index].destroy(self.locals[index].value);
    self.locals.erase(self.locals.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

/// The task that takes the next step, now that `self` has finished. Null if the run is over.
TaskState* pick_successor(Execution& run, TaskState& self) {
  run.scheduler.set_effect(Effect::progress);
  run.scheduler.finish_step(self);
  const bool is_body = self.id == 0;
  if (is_body && run.tasks.unfinished_count() != 0) {
    if (const std::optional<Diagnosis> leak = diagnose_leak(run)) record_failure(run, *leak);
    run.end(Ending::passed);
  }
  return run.ended() || is_body ? nullptr : run.pick_next(nullptr);
}

[[noreturn]] void finish_task(Execution& run, TaskState& self) {
  if (run.engine.stacks.was_overrun(self.fiber.stack)) [[unlikely]]
    crash_by_stack_overflow(run);
  run.watches.run(When::every_step);
  // A task that took no step but its first can have acted only on plain data, which the clock
  // stands in for.
  if (self.steps == 1 && !run.engine.threads) run.touch(run.clock, true);
  mark_finished(run, self);
  TaskState* next = pick_successor(run, self);
  // Nothing takes a stack before the jump, so this one can go back while still in use.
  if (!self.owns_stack) run.engine.stacks.give_back(self.fiber.stack);
  run.exit_to(next);
}

[[gnu::flatten]] void task_main(Transfer from) {
  Execution& run = *current_run;
  run.engine.switcher.begin(from);
  TaskState& self = run.task();
  run.ended() ? start_after_end(run) : void(run.begin_step(self));
  if (run.engine.threads) run.engine.threads->on_start();
  run_task_body(run, self);
  if (run.engine.threads) run.engine.threads->on_exit();
  finish_task(run, self);
}

Stack take_stack(Execution& run) {
  std::string reason;
  try {
    return run.engine.stacks.take();
  } catch (const std::system_error& error) {
    if (!run.in_task()) throw;
    reason = error.what();
  }
  stop_without_verdict(run, std::move(reason));
}

}  // namespace

[[gnu::flatten, gnu::noinline]] TaskState& spawn_task(Execution& run, std::string_view name,
                                                      const Closure& closure, Process& process,
                                                      Stack own_stack) {
  HEDDLE_INVARIANT(!process.killed);
  if (run.watches.active()) fail(run, "misuse", "a watch or an observable may not spawn a task");
  if (run.ended() && std::uncaught_exceptions() == 0) throw RunEnded{};
  const std::size_t reserved = (closure.size + 63) / 64 * 64;
  if (reserved > run.rules.stack_size / 2)
    throw std::length_error("heddle::spawn: the captures would fill the task's stack");

  // Moving the closure may take steps, so it comes before the task exists.
  const Stack stack = own_stack.empty() ? take_stack(run) : own_stack;
  void* stored = stack.data() + stack.size() - reserved;
  try {
    closure.move_to(stored, closure.source);
  } catch (...) {
    if (own_stack.empty()) run.engine.stacks.give_back(stack);
    throw;
  }

  TaskState* parent = run.in_task() ? &run.task() : nullptr;
  TaskState& task =
      run.tasks.add(parent != nullptr ? derive(parent->key, parent->children++) : run.boot->number,
                    process, name);
  if (process.owner != nullptr) process.owner->on_spawn(task);
  task.body = {stored, closure.call, closure.destroy,
               reinterpret_cast<std::uintptr_t>(closure.call)};
  task.fiber.stack = stack;
  task.owns_stack = !own_stack.empty();
  task.scheduling.paused = process.paused;
  Switcher::prepare(task.fiber, reserved, task_main);
  run.announce(task, task.self, Op::start, run.scheduler.open_gate(), never);
  task.pending.woken_by = run.steps();
  if (run.engine.threads) run.engine.threads->on_spawn(task, parent);
  run.observers.notify(&StepObserver::on_spawn, task);
  run.scheduler.make_ready(task);
  return task;
}

TaskState& spawn_task(Execution& run, std::string_view name, const Closure& closure) {
  return spawn_task(run, name, closure, *run.task().process);
}

void mark_finished(Execution& run, TaskState& task) {
  task.scheduling.status = TaskStatus::finished;
  task.pending.preemptible = false;
  run.tasks.count_finished();
  run.touch(task.self, true);
  run.observers.notify(&StepObserver::on_finish, task);
  run.scheduler.open_for_all(task.ended);
}

void kill_process(Execution& run, Process& process) {
  HEDDLE_INVARIANT(&process != &run.tasks.root_process());
  if (run.ended()) return;
  run.touch_everything();
  process.killed = true;
  TaskState& self = run.task();
  const bool kills_caller = self.running() && self.process == &process;
  for (TaskState* task : run.tasks.unfinished()) {
    if (task->process != &process) continue;
    run.observers.notify(&StepObserver::on_kill, *task);
    if (task->pending.object != nullptr && task->pending.op == Op::stall) --run.idle.stalled;
    Gate* gate = task->pending.object != nullptr ? task->pending.gate : nullptr;
    withdraw(run, *task);
    drop_pending_step(run, *task);
    // It may have been the one of a crowd that was let through.
    if (gate != nullptr) run.scheduler.set_gate(*gate, gate->open);
    task->unwinding = Unwinding::killed;
    mark_finished(run, *task);
  }
  if (!kills_caller) return;
  run.switch_to(pick_successor(run, self));
  discard_own_stack(run);
}

void pause_process(Execution& run, Process& process, bool paused) {
  if (run.ended() || std::exchange(process.paused, paused) == paused) return;
  run.touch_everything();
  run.idle.paused += paused ? 1 : -1;
  run.update_interception();
  for (TaskState* task : run.tasks.unfinished()) {
    if (task->process == &process) run.scheduler.set_paused(*task, paused);
  }
}

std::uint64_t next_object_key() noexcept {
  if (current_run == nullptr) return 0;
  TaskState& maker = current_run->task();
  return maker.key + golden_gamma * ++maker.objects_made;
}

}  // namespace heddle::detail
