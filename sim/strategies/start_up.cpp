#include "strategies/start_up.hpp"

#include <utility>

namespace heddle::detail {

void StartUp::on_ready(TaskState& task) {
  if (task.id != 0 || (!task.pending.preemptible && task.pending.op != Op::start))
    return hand_over().on_ready(task);
  note_step(task);
  ready_ = &task;
}

bool StartUp::on_lone_step(TaskState& task) {
  note_step(task);
  return true;
}

std::optional<std::uint64_t> StartUp::pick_stall(std::optional<double> chance,
                                                 const TaskState& task, std::uint64_t bound) {
  if (!knows_the_time_ && run_->timeline.empty()) return 0;
  return hand_over().pick_stall(chance, task, bound);
}

void StartUp::note_step(const TaskState& task) {
  // A framework reads the clock to say how long each test took.
  knows_the_time_ |= task.pending.op == Op::now && run_->rules.framework == Framework::none;
  if (run_->steps() >= shared_steps_) settle();
}

void StartUp::settle() {
  if (std::exchange(is_settled_, true)) return;
  run_->steer({.strategy = this, .may_forget_choices = successor_.settle()});
}

Strategy& StartUp::hand_over() {
  settle();
  const Steering steering = successor_.begin(run_->steps());
  next_ = steering.strategy;
  // A strategy gets to know a task by its first step, so it is shown that of `main` once more.
  TaskState& main = run_->tasks[0];
  const PendingStep pending = std::exchange(
      main.pending,
      {.gate = &run_->scheduler.open_gate(), .object = &main.self, .object_id = main.self.id});
  const std::uint64_t steps = std::exchange(main.steps, 0);
  next_->on_ready(main);
  next_->pick_task(true);
  main.steps = steps;
  main.pending = pending;

  if (ready_ != nullptr) next_->on_ready(*ready_);
  run_->steer(steering);
  return *next_;
}

}  // namespace heddle::detail
