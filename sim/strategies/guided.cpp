#include "strategies/guided.hpp"

namespace heddle::detail {

void Guided::on_ready(TaskState& task) {
  ready_.add(task);
  if (task.pending.op == Op::start) ids_[task.key] = task.id;
}

TaskState* Guided::pick_task(bool /*all_runnable*/) {
  TaskState& simplest = ready_.simplest();
  // The scheduler parks it, and asks again.
  if (!simplest.runnable()) return ready_.take(simplest);
  if (steps_left_-- == 0) return nullptr;
  if (running_ != nullptr && running_->pending.preemptible && running_->steps < until_)
    return ready_.take(*running_);
  for (running_ = nullptr; running_ == nullptr && !turns_.empty(); turns_ = turns_.subspan(1)) {
    const auto id = ids_.find(turns_.front().task);
    TaskState* task = id != ids_.end() ? ready_.runnable_task(id->second) : nullptr;
    until_ = turns_.front().until;
    if (task != nullptr && (task->steps < until_ || task->pending.op == Op::stall)) running_ = task;
  }
  return ready_.take(running_ != nullptr ? *running_ : simplest);
}

}  // namespace heddle::detail
