#include "kernel/waiting.hpp"

#include "kernel/choosing.hpp"
#include "kernel/failure.hpp"

namespace heddle::detail {
namespace {

TaskState* take_waiter(Execution& run, TaskList& queue, std::size_t index) {
  TaskState* waiter = run.scheduler.waiters(queue)[index];
  run.scheduler.dequeue(*waiter);
  return waiter;
}

}  // namespace

[[gnu::flatten]] void sleep_until(Execution& run, Nanos deadline) {
  const bool due = deadline <= run.now();
  unless_cancelled(run.step(run.clock, Op::sleep, run.scheduler.shut_gate(), deadline));
  if (due) run.mark_idle();
}

void shift_wall_clock(Execution& run, LocalClock& clock, Nanos shift) {
  run.touch_everything();
  clock.wall_offset = saturating_add(clock.wall_offset, shift);
  if (run.engine.threads) run.engine.threads->on_wall_clock_shift(clock, shift);
}

void stall(Execution& run, Nanos length) {
  ++run.idle.stalled;
  run.step(run.clock, Op::stall, run.scheduler.shut_gate(), saturating_add(run.now(), length));
  --run.idle.stalled;
  // A plan finds its way by each task's count of steps, which a stall must not shift.
  --run.task().steps;
}

Wake wait_in(Execution& run, TaskList& queue, Object& object, Op op, Nanos deadline) {
  if (!run.ended() && !run.watches.active()) run.scheduler.enqueue(queue, run.task());
  return run.step(object, op, run.scheduler.shut_gate(), deadline);
}

TaskState* take_any_waiter(Execution& run, TaskList& queue) {
  if (queue.empty()) return nullptr;
  return take_waiter(run, queue, choose_among(run, run.scheduler.waiters(queue).size()));
}

TaskState* take_last_waiter(Execution& run, TaskList& queue) {
  if (queue.empty()) return nullptr;
  return take_waiter(run, queue, run.scheduler.waiters(queue).size() - 1);
}

void notify(Execution& run, TaskState& waiter, Object& object, Op op, Gate& gate) {
  Scheduler& scheduler = run.scheduler;
  --waiter.pending.object->pending;
  run.timeline.remove_deadline(waiter);
  scheduler.change_pending_step(waiter, [&] {
    run.announce(waiter, object, op, gate, never);
    waiter.pending.cancellable = waiter.pending.interrupted = false;
  });
  waiter.pending.woken_by = run.steps();
  // A cancellation of the waiter would have done something else had it come first.
  run.touch(waiter.self, true);
  run.observers.notify(&StepObserver::on_notify, waiter);

  const bool notifier_holds_gate = gate.holder == &run.task();
  if (waiter.scheduling.status == TaskStatus::parked) {
    // The notifier is about to open such a gate, so a sampler saves time by not parking. A replay
    // parks, which is how its journal learns who opened the gate.
    const bool opens_soon =
        notifier_holds_gate && scheduler.strategy_samples() && !run.intercepts_steps();
    gate.open || opens_soon ? scheduler.make_ready(waiter) : scheduler.park(waiter);
  }
  if (!gate.open && !notifier_holds_gate) fail_on_lock_cycle(run, waiter);
}

void notify(Execution& run, TaskState& waiter) {
  notify(run, waiter, waiter.self, waiter.pending.op, run.scheduler.open_gate());
}

void notify_all(Execution& run, TaskList& queue) {
  while (TaskState* waiter = take_last_waiter(run, queue)) notify(run, *waiter);
}

}  // namespace heddle::detail
