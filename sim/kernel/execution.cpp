#include "kernel/execution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "kernel/cancellation.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "kernel/spawning.hpp"
#include "kernel/teardown.hpp"

namespace heddle::detail {
namespace {

std::atomic<std::uint64_t> runs_begun{0};

}  // namespace

constinit thread_local Execution* current_run = nullptr;

Execution::Execution(Engine& its_engine, const Rules& its_rules, const Steering& steering,
                     Outcome& its_outcome)
    : engine(its_engine),
      rules(its_rules),
      outcome(its_outcome),
      choices(outcome.choices),
      tasks(engine.task_storage),
      scheduler(*steering.strategy, choices, observers, engine.scheduler_storage),
      timeline(rules.start, tasks, engine.timer_storage),
      id_(runs_begun.fetch_add(1, std::memory_order_relaxed) + 1),
      steering_(steering) {
  register_object(clock);
  set_next_checkpoint();
}

void Execution::throw_outside_run(const char* user) {
  throw std::logic_error(fmt::format(
      "heddle::{} was used outside a run; it works only in the tasks of heddle::check or of a "
      "scenario",
      user));
}

[[gnu::flatten]] void Execution::run(const Body& body) {
  update_interception();
  if (engine.threads) {
    // Plain code may hash the addresses of its stacks.
    engine.stacks.rewind();
    engine.threads->begin_run(*this);
  }
  auto call_body = [&body] { body(); };
  constexpr std::array<std::string_view, most_power_losses + 1> names{"main", "recovery",
                                                                      "recovery2", "recovery3"};
  spawn_task(*this, names[boot->number], closure_of(call_body), tasks.root_process());
  current_run = this;
  if (TaskState* first = pick_next(nullptr)) switch_to(first);
  if (ended() || tasks.has_killed_process()) {
    observers.clear();
    phase_ = Phase::unwinding;
    update_interception();
    tear_down(*this);
  }
  current_run = nullptr;
  outcome.steps = steps();
  // The last choices alone are of no use, and a fork would have to send them.
  if (choices.forgotten().count != 0) choices.forget();
  outcome.forgotten = choices.forgotten();
  if (engine.threads) engine.threads->end_run();
}

Wake Execution::step(Object& object, Op op, Gate& gate, Nanos deadline) {
  TaskState& self = *current_;
  if (intercepts_steps_) [[unlikely]] {
    if (const std::optional<Wake> wake = intercept_step(object, op, gate, deadline)) return *wake;
    deadline = std::exchange(self.deadline_after_stall, std::nullopt).value_or(deadline);
  }
  observers.notify(&StepObserver::before_step, self, op);
  const bool spinning = scheduler.finish_step(self);
  // Most steps are taken while no other task is runnable, as under a lock that all others want.
  if (!scheduler.has_runnable() && gate.open && !spinning && steps() < shortcut_limit_ &&
      (!traits(op).cancellable || self.cancellation != Cancellation::requested))
    return step_alone(self, object, op, gate, deadline);
  announce(self, object, op, gate, deadline);
  return step_through_scheduler(self, spinning);
}

/// The shortcut: the task takes its step with no timer, no pick and no switch. The step is
/// announced only if somebody is there to look at it.
inline Wake Execution::step_alone(TaskState& self, Object& object, Op op, Gate& gate,
                                  Nanos deadline) {
  const bool is_followed = checks_invariants || observers.any() || scheduler.follows_lone_steps();
  if (is_followed) {
    announce(self, object, op, gate, deadline);
    if (!scheduler.pick_alone(self)) [[unlikely]] {
      end(Ending::stopped);
      return step_after_end(*this);
    }
  } else {
    register_object(object);
    self.pending.op = op;
    self.pending.object_id = object.id;
  }
  record_step(self, Switch::none);
  if (is_followed) take_pending_step(self);
  return Wake::opened;
}

/// The general step: the task waits where its pending step puts it, until it is picked.
[[gnu::flatten, gnu::noinline]] Wake Execution::step_through_scheduler(TaskState& self,
                                                                       bool spinning) {
  if (self.pending.deadline != never && !self.pending.interrupted) timeline.add_deadline(self);
  if (!self.runnable()) {
    scheduler.park(self);
    const TaskState* holder = self.pending.gate->holder;
    if (holder != nullptr && !holder->running()) fail_on_lock_cycle(*this, self);
  } else if (spinning) [[unlikely]] {
    scheduler.hold_spinner(self);
  } else {
    self.pending.preemptible = true;
    scheduler.make_ready(self);
  }

  TaskState* next = ended() ? nullptr : pick_next(self.pending.preemptible ? &self : nullptr);
  if (next != &self) {
    switch_to(next);
    if (ended()) [[unlikely]]
      return step_after_end(*this);
  }
  return begin_step(self);
}

/// Does what has to come before a step. Has a value if no real step is to follow.
[[gnu::noinline]] std::optional<Wake> Execution::intercept_step(Object& object, Op op, Gate& gate,
                                                                Nanos deadline) {
  if (in_generator()) fail(*this, "misuse", "a generator may not use heddle's primitives");
  if (watches.active()) {
    if (gate.open) return Wake::opened;
    if (deadline <= now()) return Wake::timed_out;
    fail(*this, "misuse",
         fmt::format("a watch or an observable may not wait, but one tried to {} ({})",
                     traits(op).name, name_of(object)));
  }
  if (!ended() && has_signals) engine.threads->before_step();
  if (!ended() && faults != nullptr && faults->follows_steps()) faults->before_step(task(), op);
  watches.run(When::every_step);
  if (!ended()) return std::nullopt;
  announce(task(), object, op, gate, deadline);
  return step_after_end(*this);
}

void Execution::update_interception() {
  intercepts_steps_ = ended() || in_generator() || watches.active() || has_signals ||
                      idle.paused != 0 || watches.has(When::every_step) ||
                      (faults != nullptr && faults->follows_steps());
  shortcut_limit_ = intercepts_steps_ ? 0 : next_checkpoint_;
}

void Execution::announce(TaskState& task, Object& object, Op op, Gate& gate, Nanos deadline) {
  register_object(object);
  ++object.pending;
  const bool cancellable = traits(op).cancellable && may_be_cancelled(*this, task);
  task.pending = {.gate = &gate,
                  .object = &object,
                  .deadline = deadline,
                  .object_id = object.id,
                  .op = op,
                  .cancellable = cancellable,
                  .interrupted = deadline <= now() ||
                                 (cancellable && task.cancellation == Cancellation::requested)};
}

TaskState* Execution::pick_next(const TaskState* preemptible) {
  if (steps() == next_checkpoint_ && !pass_checkpoint()) [[unlikely]]
    return nullptr;
  if (!scheduler.has_runnable() && !make_a_task_runnable(*this)) return nullptr;
  TaskState* next = scheduler.pick();
  if (next == nullptr) [[unlikely]] {
    end(Ending::stopped);
    return nullptr;
  }
  Switch how = Switch::forced;
  if (preemptible != nullptr) {
    const Switch away = preemptible->pending.op == Op::yield ? Switch::offered : Switch::preempted;
    // Multiplied, because a branch here would be mispredicted as often as tasks switch.
    how = static_cast<Switch>(static_cast<int>(away) * static_cast<int>(preemptible != next));
  }
  record_step(*next, how);
  return next;
}

inline void Execution::record_step(TaskState& task, Switch how) {
  ++task.steps;
  choices.add_step(task.id, task.pending.op, task.pending.object_id, how, tasks.size() - 1);
  scheduler.set_effect(traits(task.pending.op).effect);
}

inline void Execution::take_pending_step(TaskState& task) {
  if constexpr (checks_invariants) check_invariants();
  if (observers.any()) [[unlikely]] {
    observers.notify(&StepObserver::on_step, task);
    observers.notify(&StepObserver::on_choice, choices.kept().back());
  }
  --task.pending.object->pending;
  task.pending.object = nullptr;
}

Wake Execution::begin_step(TaskState& task) {
  timeline.remove_deadline(task);
  take_pending_step(task);
  if (!task.pending.interrupted) [[likely]]
    return Wake::opened;
  return explain_interruption(task);
}

[[gnu::flatten, gnu::noinline]] Wake Execution::explain_interruption(TaskState& task) {
  scheduler.dequeue(task);
  Gate& gate = *task.pending.gate;
  if (task.pending.cancellable && take_cancellation(*this)) {
    // It may have been the one of a crowd that was let through.
    scheduler.set_gate(gate, gate.open);
    scheduler.set_effect(Effect::progress);
    if (recording()) journal->describe_step("-> cancelled");
    return Wake::cancelled;
  }
  if (gate.open) return Wake::opened;
  if (task.pending.op != Op::sleep && task.pending.op != Op::stall) {
    mark_idle();
    if (recording()) journal->describe_step("-> gave up");
  }
  return Wake::timed_out;
}

/// Does what is due only every so many steps. False if that has ended the run.
[[gnu::noinline]] bool Execution::pass_checkpoint() {
  constexpr std::uint64_t steps_remembered = 2'000'000;
  if (steps() == rules.max_steps) {
    rules.step_limit_fails ? record_failure(*this, diagnose_step_limit(*this))
                           : record_no_verdict(*this, describe_long_run(*this));
    return false;
  }
  if (!rules.step_limit_fails && engine.threads) {
    engine.threads->fail_if_stuck();
    if (ended()) return false;
  }
  if (steps() == steering_.fallback_after && &scheduler.strategy() == steering_.strategy)
    schedule_fairly();
  if (steering_.may_forget_choices && steps() % steps_remembered == 0) choices.forget();
  observers.checkpoint();
  if (engine.threads && steps() % steps_per_checkpoint == 0) engine.threads->on_checkpoint();
  set_next_checkpoint();
  return !ended();
}

void Execution::set_next_checkpoint() {
  next_checkpoint_ =
      std::min(rules.max_steps, (steps() / steps_per_checkpoint + 1) * steps_per_checkpoint);
  if (steering_.fallback_after > steps())
    next_checkpoint_ = std::min(next_checkpoint_, steering_.fallback_after);
  if (!intercepts_steps_) shortcut_limit_ = next_checkpoint_;
}

void Execution::steer(const Steering& steering) {
  steering_ = steering;
  scheduler.set_strategy(*steering.strategy);
  if (steps() != next_checkpoint_) set_next_checkpoint();
}

void Execution::check_invariants() const {
  HEDDLE_INVARIANT(!ended() && current_->running() && current_->runnable());
  HEDDLE_INVARIANT(timeline.next_deadline() >= now() && timeline.due_events() == 0);
  // The scheduler's check visits every task, so with many it is made less often.
  constexpr TaskId tasks_per_check = 16;
  if (steps() % (tasks.size() / tasks_per_check + 1) == 0) scheduler.check_invariants(tasks);
}

void Execution::switch_to(TaskState* next) {
  TaskState* self = std::exchange(current_, next);
  engine.switcher.jump(self != nullptr ? self->fiber : engine.host,
                       next != nullptr ? next->fiber : engine.host);
}

void Execution::exit_to(TaskState* next) {
  TaskState* self = std::exchange(current_, next);
  engine.switcher.leave(self->fiber, next != nullptr ? next->fiber : engine.host);
}

[[gnu::noinline]] void Execution::end(Ending ending) {
  if (ended()) return;
  observers.notify(&StepObserver::on_idle);
  observers.clear();
  outcome.ending = ending;
  outcome.cut_short = true;
  phase_ = Phase::ended;
  update_interception();
}

void Execution::enter_generator(RealLock& lock) {
  if (in_generator())
    fail(*this, "misuse", "a generator may not call heddle::draw; use RapidCheck's * instead");
  generator_lock_ = &lock;
  lock.lock();
  update_interception();
  if (engine.threads) engine.threads->on_generator();
}

void Execution::leave_generator() {
  if (!in_generator()) return;
  std::exchange(generator_lock_, nullptr)->unlock();
  update_interception();
  if (engine.threads) engine.threads->on_generator();
}

}  // namespace heddle::detail
