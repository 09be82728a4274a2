// Steps: who is ready, who is parked, and when time moves.
#include <algorithm>

#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

// Up to this many waiters, all are made ready. From a larger crowd, two are, which leaves a
// strategy some say, or one for a strategy that picks at random anyway.
constexpr std::size_t crowd = 128;
constexpr std::uint64_t steps_per_beat = 1000;
constexpr std::uint64_t steps_remembered = 2'000'000;

}  // namespace

void Kernel::make_ready(TaskState& task) {
  task.place = Place::ready;
  ++ready_;
  if (bag_ != nullptr) {
    bag_->add(task);
  } else {
    strategy_->on_ready(task);
  }
}

void Kernel::park(TaskState& task) {
  task.place = Place::parked;
  if (task.gate != &shut_gate_) parked_.add(task.gate->parked, task);
}

void Kernel::unpark(TaskState& task) {
  if (task.gate != &shut_gate_) parked_.remove(task.gate->parked, task);
}

void Kernel::interrupt(TaskState& task) {
  task.interrupted = true;
  if (task.place != Place::parked) return;
  unpark(task);
  make_ready(task);
}

[[gnu::noinline]] void Kernel::wake_parked(Gate& gate, bool some_suffice) {
  if (some_suffice && parked_[gate.parked].size() > crowd) [[unlikely]] {
    for (int woken = 0;
         const auto index = strategy_->pick_from_crowd(parked_[gate.parked].size());) {
      TaskState& task = *parked_[gate.parked][*index];
      task.prefetch_stack();
      unpark(task);
      make_ready(task);
      if (++woken == (bag_ != nullptr ? 1 : 2)) return;
    }
  }
  for (TaskState* task : parked_[gate.parked]) {
    task->woken_by = outcome_.steps;
    make_ready(*task);
  }
  parked_.clear(gate.parked);
}

[[gnu::noinline]] void Kernel::release_withheld() {
  for (TaskState* task : withheld_) make_ready(*task);
  withheld_.clear();
}

bool Kernel::account_for_last_step(TaskState& self) {
  if (effect_ != Effect::progress) return spin_.count(self.spin, effect_, self.op, self.object_id);
  spin_.progress();
  if (!withheld_.empty()) [[unlikely]]
    release_withheld();
  return false;
}

void Kernel::announce(TaskState& self, Object& object, Op op, Gate& gate, Nanos deadline) {
  enter(object);
  ++object.pending;
  self.object = &object;
  self.object_id = object.id;
  self.op = op;
  self.gate = &gate;
  self.deadline = deadline;
  self.contends = false;
  self.cancellable = traits(op).cancellable && may_be_cancelled(self);
  self.interrupted =
      deadline <= now_ || (self.cancellable && self.cancellation == Cancellation::requested);
}

[[gnu::always_inline]] inline TaskState* Kernel::pick(const TaskState* contender) {
  if (outcome_.steps == alarm_ && !on_alarm()) [[unlikely]]
    return nullptr;
  TaskState* next = nullptr;
  while (true) {
    if (ready_ == 0 && !find_work()) return nullptr;
    next = bag_ != nullptr ? bag_->take() : strategy_->pick_task();
    if (next == nullptr) [[unlikely]] {
      end_run(Ending::stopped);
      return nullptr;
    }
    --ready_;
    if (next->can_move()) break;
    park(*next);
  }
  ++outcome_.steps;
  ++next->steps;
  Switch how = Switch::forced;
  if (contender != nullptr) {
    const Switch away = contender->op == Op::yield ? Switch::offered : Switch::preempted;
    // Multiplied, because a branch here would be mispredicted as often as tasks switch.
    how = static_cast<Switch>(static_cast<int>(away) * static_cast<int>(contender != next));
  }
  // Filled in place: copying a temporary would stall on its narrow stores.
  Choice& choice = outcome_.choices.emplace_back();
  choice.op = next->op;
  choice.how = how;
  choice.task = next->id;
  choice.value = next->object_id;
  choice.bound = task_count_ - 1;
  effect_ = traits(next->op).effect;
  next->place = Place::running;
  if (careful_) [[unlikely]]
    follow_step(*next);
  return next;
}

void Kernel::set_alarm() {
  alarm_ = std::min(rules_.max_steps, strategy_->relief.after_steps);
  if (may_forget_ || lifeline_ != nullptr)
    alarm_ = std::min(alarm_, (outcome_.steps / steps_per_beat + 1) * steps_per_beat);
}

[[gnu::noinline]] bool Kernel::on_alarm() {
  if (outcome_.steps == rules_.max_steps) {
    report_step_limit();
    return false;
  }
  if (outcome_.steps == strategy_->relief.after_steps) {
    Strategy* relief = strategy_->relief.strategy;
    for (std::uint32_t count = 0; count < ready_; ++count)
      relief->on_ready(*strategy_->pick_task());
    strategy_ = relief;
    bag_ = relief->plain_bag();
  }
  if (lifeline_ != nullptr) beat();
  if (may_forget_ && outcome_.steps % steps_remembered == 0) {
    outcome_.forgotten.add(outcome_.choices);
    outcome_.choices.clear();
  }
  set_alarm();
  return true;
}

TaskState* Kernel::pick_after_end() { return pick(nullptr); }

[[gnu::flatten]] Wake Kernel::step(Object& object, Op op, Gate& gate, Nanos deadline) {
  TaskState& self = *current_;
  if (careful_) [[unlikely]] {
    if (const auto wake = careful_step(object, op, gate, deadline)) return *wake;
  }
  if (self.has_used_objects) [[unlikely]]
    extension_->before_step();
  const bool spinning = account_for_last_step(self);
  announce(self, object, op, gate, deadline);
  if (deadline != never && !self.interrupted) timers_.add(self);

  const TaskState* contender = nullptr;
  if (!self.can_move()) {
    park(self);
    if (gate.holder != nullptr && gate.holder->place != Place::running) check_for_cycle(self);
  } else if (spinning) [[unlikely]] {
    self.place = Place::withheld;
    withheld_.push_back(&self);
    if (tracker_ != nullptr) tracker_->on_spin();
  } else {
    self.contends = true;
    make_ready(self);
    contender = &self;
  }

  TaskState* next = ending_ ? nullptr : pick(contender);
  if (next != &self) {
    current_ = next;
    switcher_.jump(self.fiber, next != nullptr ? next->fiber : host_);
    if (ending_) [[unlikely]]
      return step_while_ending(self);
  }
  return conclude_step(self);
}

Wake Kernel::conclude_step(TaskState& self) {
  if (extension_ && !self.in_plain_call) [[unlikely]]
    extension_->on_use(*self.object, self.op);
  --self.object->pending;
  self.object = nullptr;
  if (self.timer_slot != 0) timers_.remove(self);
  if (careful_) [[unlikely]] {
    self.woken_by = 0;
    after_choice();
  }
  if (!self.interrupted) [[likely]]
    return Wake::opened;
  return conclude_interrupted_step(self);
}

[[gnu::noinline]] Wake Kernel::conclude_interrupted_step(TaskState& self) {
  delist(self);
  if (self.cancellable && take_cancellation()) {
    set_gate(*self.gate, self.gate->open);
    effect_ = Effect::progress;
    if (recording()) describe_step("-> cancelled");
    return Wake::cancelled;
  }
  if (self.gate->open) return Wake::opened;
  if (self.op != Op::sleep && self.op != Op::stall) {
    idle();
    if (recording()) describe_step("-> gave up");
  }
  return Wake::timed_out;
}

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
  while (ready_ == 0) {
    if (!withheld_.empty() && !spin_.hopeless(now_)) {
      release_withheld();
      break;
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

void Kernel::advance_to(Nanos time) {
  if (time == never) return;
  now_ = time;
  last_timer_step_ = outcome_.steps;
  while (timers_.next_deadline() <= now_) {
    TaskState& task = timers_.first();
    task.prefetch_stack();
    timers_.remove(task);
    interrupt(task);
    spin_.progress();
  }
  if (timers_.size() != 0) timers_.first().prefetch_stack();
}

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
  if (waiter.timer_slot != 0) timers_.remove(waiter);
  announce(waiter, object, op, gate, never);
  waiter.cancellable = waiter.interrupted = false;
  waiter.woken_by = outcome_.steps;
  // A cancellation of the waiter would have done something else had it come first.
  touch(waiter.self, true);
  if (tracker_ != nullptr) [[unlikely]]
    tracker_->on_enable(waiter);
  if (waiter.place == Place::parked) {
    if (gate.open) {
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

void Kernel::withdraw(TaskState& task) {
  if (task.place == Place::parked) unpark(task);
  if (task.timer_slot != 0) timers_.remove(task);
  delist(task);
  task.place = Place::ready;
}

bool Kernel::others_can_move() const {
  if (timers_.size() != 0 || !settlers_.empty()) return true;
  return std::any_of(tasks_.begin(), tasks_.begin() + task_count_, [&](const auto& task) {
    return task.get() != current_ && !task->finished() && task->can_move();
  });
}

}  // namespace heddle::detail
