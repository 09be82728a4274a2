#include "kernel/idle.hpp"

#include <algorithm>

#include "kernel/choosing.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {
namespace {

[[gnu::noinline]] void run_due_events(Execution& run) {
  while (run.timeline.due_events() != 0 && !run.ended()) {
    // Events take no steps, so a chain of nothing else needs a limit of its own.
    if (++run.idle.events_run > std::max(run.rules.max_steps, Rules{}.max_steps))
      return record_failure(run, diagnose_endless_events(run));
    const std::uint64_t index = choose_among(run, run.timeline.due_events());
    if (!run.ended()) run.timeline.run_due_event(index);
    run.scheduler.spin_detector().progress();
  }
}

/// With patience, time passes for spinners as it does for busy threads, since they may be at work.
bool spinners_hold_time(Execution& run) {
  return !run.scheduler.spin_detector().had_fair_chance(run.now()) ||
         (run.rules.extra_steps.patient && run.idle.stalled == 0);
}

void advance_time_for_spinners(Execution& run) {
  Scheduler& scheduler = run.scheduler;
  const Nanos time =
      std::min(run.timeline.next_deadline(), scheduler.spin_detector().horizon(run.now()));
  if (time == never) return;
  run.outcome.hurried |= run.rules.work_takes_time && run.idle.stalled == 0;
  run.idle.busy_time += time - run.now();
  for (TaskState* spinner : scheduler.spinners()) spinner->busy_time += time - run.now();
  advance_time(run, time);
}

}  // namespace

void advance_time(Execution& run, Nanos time) {
  if (time == never) return;
  run.idle.last_time_step = run.steps();
  run.timeline.advance_to(time, [&](TaskState& task) {
    run.scheduler.interrupt(task);
    run.scheduler.spin_detector().progress();
  });
  if (run.timeline.due_events() != 0) run_due_events(run);
}

[[gnu::flatten, gnu::noinline]] bool make_a_task_runnable(Execution& run) {
  Scheduler& scheduler = run.scheduler;
  while (!scheduler.has_runnable() && !run.ended()) {
    const bool has_spinners = !scheduler.spinners().empty();
    if (has_spinners && spinners_hold_time(run)) {
      scheduler.release_spinners();
      continue;
    }
    run.observers.notify(&StepObserver::on_idle);
    const bool all_blocked = run.idle.stalled == 0;
    if (all_blocked && run.idle.paused == 0) run.watches.run(When::idle);
    const bool settled = all_blocked && run.timeline.next_deadline() > run.now();
    const auto is_over = [&] { return run.ended() || scheduler.has_runnable(); };
    if (run.idle.handler != nullptr && settled && run.idle.settling.empty() && !is_over())
      run.idle.handler->on_all_blocked();
    if (is_over()) continue;
    if (settled && !run.idle.settling.empty()) {
      // Only one: what it does next may unsettle the run for the others.
      TaskState* task = take_any_waiter(run, run.idle.settling);
      if (run.ended()) break;
      notify(run, *task);
      task->pending.woken_by = 0;
    } else if (has_spinners) {
      advance_time_for_spinners(run);
      scheduler.release_spinners();
    } else if (!run.timeline.empty()) {
      advance_time(run, run.timeline.next_deadline());
    } else {
      record_failure(run, diagnose_deadlock(run));
    }
  }
  return !run.ended();
}

bool others_can_go_on(const Execution& run) {
  return run.scheduler.has_runnable() || !run.timeline.empty() || !run.idle.settling.empty() ||
         std::ranges::any_of(run.scheduler.spinners(), &TaskState::runnable);
}

}  // namespace heddle::detail
