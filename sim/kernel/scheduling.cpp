// Who is ready, who is parked, and who takes the next step.
#include <algorithm>

#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

// Up to this many waiters, all are made ready. From a larger crowd, a sampling strategy gets one.
constexpr std::size_t crowd = 128;
constexpr std::uint64_t steps_per_beat = 1000;
constexpr std::uint64_t steps_remembered = 2'000'000;

}  // namespace

void Kernel::count_in(TaskState& task) {
  task.at_gate = !task.interrupted;
  task.gate->ready += task.at_gate ? 1 : 0;
  movable_ += task.can_move() ? 1 : 0;
}

void Kernel::count_out(TaskState& task) {
  task.gate->ready -= std::exchange(task.at_gate, false) ? 1 : 0;
  movable_ -= task.can_move() ? 1 : 0;
}

void Kernel::make_ready(TaskState& task) {
  task.place = Place::ready;
  ++ready_;
  count_in(task);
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
  const bool ready = task.at_gate;
  if (ready) count_out(task);
  task.interrupted = true;
  if (ready) count_in(task);
  if (task.place != Place::parked) return;
  unpark(task);
  make_ready(task);
}

[[gnu::noinline]] void Kernel::wake_parked(Gate& gate, bool some_suffice) {
  if (some_suffice && parked_[gate.parked].size() > crowd && strategy_->samples) [[unlikely]] {
    if (gate.ready == 0) make_ready(parked_.draw(gate.parked, *strategy_->samples));
    return;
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

[[gnu::always_inline]] inline void Kernel::begin_step(TaskState& next, const TaskState* contender) {
  Switch how = Switch::forced;
  if (contender != nullptr) {
    const Switch away = contender->op == Op::yield ? Switch::offered : Switch::preempted;
    // Multiplied, because a branch here would be mispredicted as often as tasks switch.
    how = static_cast<Switch>(static_cast<int>(away) * static_cast<int>(contender != &next));
  }
  record_step(next, next.op, next.object_id, how);
  next.place = Place::running;
}

[[gnu::always_inline]] inline TaskState* Kernel::pick(const TaskState* contender) {
  if (outcome_.steps == alarm_ && !on_alarm()) [[unlikely]]
    return nullptr;
  TaskState* next = nullptr;
  while (true) {
    if (movable_ == 0 && !find_work()) return nullptr;
    if (bag_ == nullptr) {
      strategy_->all_can_move = movable_ == ready_;
      next = strategy_->pick_task();
    } else {
      next = bag_->take(movable_ == ready_);
    }
    if (next == nullptr) [[unlikely]] {
      end_run(Ending::stopped);
      return nullptr;
    }
    --ready_;
    count_out(*next);
    if (next->can_move()) break;
    park(*next);
  }
  begin_step(*next, contender);
  if (careful_) [[unlikely]]
    follow_step(*next);
  return next;
}

void Kernel::set_alarm() {
  alarm_ = std::min(rules_.max_steps, strategy_->relief.after_steps);
  if (may_forget_ || lifeline_ != nullptr)
    alarm_ = std::min(alarm_, (outcome_.steps / steps_per_beat + 1) * steps_per_beat);
  lone_steps_are_heard_ = strategy_->hears_lone_steps || extension_;
  set_careful(careful_);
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

[[gnu::noinline]] void Kernel::tell_of_lone_step(Object& object) {
  TaskState& self = *current_;
  if (strategy_->hears_lone_steps &&
      strategy_->hears_only.value_or(key_of(object)) == key_of(object)) {
    self.object = &object;
    strategy_->on_lone_step(self);
    self.object = nullptr;
  }
  if (self.has_used_objects) extension_->before_step();
  if (extension_ && !self.in_plain_call) extension_->on_use(object, self.op);
}

[[gnu::noinline]] Wake Kernel::step_carefully(Object& object, Op op, Gate& gate, Nanos deadline) {
  if (careful_) {
    if (const auto wake = careful_step(object, op, gate, deadline)) return *wake;
  }
  return take_turns(object, op, gate, deadline, account_for_last_step(*current_));
}

// For the next two, where every ready task can move: one comes and one goes, so no total changes.
void Kernel::step_aside(TaskState& self, Object& object, Op op, Gate& gate) {
  if (self.has_used_objects) [[unlikely]]
    extension_->before_step();
  announce(self, object, op, gate, never);
  self.place = Place::ready;
  self.contends = self.at_gate = true;
  ++gate.ready;
}

[[gnu::flatten, gnu::noinline]] Wake Kernel::trade_places(Object& object, Op op, Gate& gate) {
  TaskState& self = *current_;
  TaskState& next = bag_->trade(self);
  if (&next == &self) {
    go_on(self, object, op);
    return Wake::opened;
  }
  step_aside(self, object, op, gate);
  next.gate->ready -= std::exchange(next.at_gate, false) ? 1 : 0;
  begin_step(next, &self);
  return hand_over(self, &next);
}

[[gnu::flatten, gnu::noinline]] Wake Kernel::contend(Object& object, Op op, Gate& gate) {
  TaskState& self = *current_;
  step_aside(self, object, op, gate);
  strategy_->on_ready(self);
  strategy_->all_can_move = true;
  TaskState& next = *strategy_->pick_task();
  next.gate->ready -= std::exchange(next.at_gate, false) ? 1 : 0;
  begin_step(next, &self);
  return &next == &self ? conclude_step(self) : hand_over(self, &next);
}

[[gnu::flatten, gnu::noinline]] Wake Kernel::take_turns(Object& object, Op op, Gate& gate,
                                                        Nanos deadline, bool spinning) {
  TaskState& self = *current_;
  if (self.has_used_objects) [[unlikely]]
    extension_->before_step();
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
  return next == &self ? conclude_step(self) : hand_over(self, next);
}

Wake Kernel::hand_over(TaskState& self, TaskState* next) {
  current_ = next;
  switcher_.jump(self.fiber, next != nullptr ? next->fiber : host_);
  if (ending_) [[unlikely]]
    return step_while_ending(self);
  return conclude_step(self);
}

Wake Kernel::conclude_step(TaskState& self) {
  if (extension_ && !self.in_plain_call) [[unlikely]]
    extension_->on_use(*self.object, self.op);
  --self.object->pending;
  self.object = nullptr;
  if (self.has_timer) timers_.remove(self);
  if (careful_) [[unlikely]] {
    self.woken_by = 0;
    after_choice();
  }
  if (!self.interrupted) [[likely]]
    return Wake::opened;
  return conclude_interrupted_step(self);
}

[[gnu::flatten, gnu::noinline]] Wake Kernel::conclude_interrupted_step(TaskState& self) {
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

void Kernel::withdraw(TaskState& task) {
  if (task.place == Place::parked) unpark(task);
  if (task.at_gate) count_out(task);
  if (task.has_timer) timers_.remove(task);
  delist(task);
  task.place = Place::ready;
}

bool Kernel::others_can_move() const {
  return movable_ != 0 || timers_.size() != 0 || !settlers_.empty() ||
         std::ranges::any_of(withheld_, &TaskState::can_move);
}

}  // namespace heddle::detail
