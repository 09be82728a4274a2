// The start of every step, which is inlined into the primitives.
#pragma once

#include "kernel/kernel.hpp"

namespace heddle::detail {

[[gnu::always_inline]] inline Wake Kernel::step(Object& object, Op op, Gate& gate, Nanos deadline) {
  TaskState& self = *current_;
  if (outcome_.steps >= quick_until_) [[unlikely]]
    return step_carefully(object, op, gate, deadline);
  const bool spinning = account_for_last_step(self);
  if (spinning || !gate.open ||
      (traits(op).cancellable && self.cancellation == Cancellation::requested))
    return take_turns(object, op, gate, deadline, spinning);
  // Most steps are taken while no other task can move, as under a lock that all others want.
  if (movable_ == 0) {
    go_on(self, object, op);
    return Wake::opened;
  }
  if (deadline != never || movable_ != ready_) return take_turns(object, op, gate, deadline, false);
  return bag_ != nullptr && bag_->is_small() ? trade_places(object, op, gate)
                                             : contend(object, op, gate);
}

/// True if the task is spinning, and should give way.
[[gnu::always_inline]] inline bool Kernel::account_for_last_step(TaskState& self) {
  if (effect_ != Effect::progress) return spin_.count(self.spin, effect_, self.op, self.object_id);
  spin_.progress();
  if (!withheld_.empty()) [[unlikely]]
    release_withheld();
  return false;
}

/// The task takes the step itself, which then needs no announcement.
[[gnu::always_inline]] inline void Kernel::go_on(TaskState& self, Object& object, Op op) {
  enter(object);
  self.op = op;
  self.object_id = object.id;
  if (lone_steps_are_heard_) [[unlikely]]
    tell_of_lone_step(object);
  record_step(self, op, object.id, Switch::none);
}

[[gnu::always_inline]] inline void Kernel::record_step(TaskState& task, Op op, std::uint32_t object,
                                                       Switch how) {
  ++outcome_.steps;
  ++task.steps;
  std::vector<Choice>& choices = outcome_.choices;
  const auto is_full = [&] {
    return choices.data() + choices.size() == choices.data() + choices.capacity();
  };
  if (is_full()) [[unlikely]]
    make_room_for_choices();
  if (is_full()) __builtin_unreachable();
  // Made in place: copying a temporary would stall on its narrow stores.
  choices.emplace_back(ChoiceKind::step, op, how, std::uint8_t{0}, task.id, object,
                       task_count_ - 1);
  effect_ = traits(op).effect;
}

}  // namespace heddle::detail
