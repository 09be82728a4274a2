#include "shrink/guided.hpp"

#include <unordered_map>

#include "search/ready_set.hpp"

namespace heddle::detail {
namespace {

class Guided final : public Strategy {
 public:
  Guided(const Plan& plan, std::uint64_t most_steps)
      : turns_(plan.turns), values_(plan.picks), steps_left_(most_steps) {}

  void on_ready(TaskState& task) override {
    ready_.add(task);
    if (task.op == Op::start) ids_[task.key] = task.id;
  }

  TaskState* pick_task() override {
    TaskState& dullest = ready_.dullest();
    // The kernel parks it, and asks again.
    if (!dullest.can_move()) return ready_.take(dullest);
    if (steps_left_-- == 0) return nullptr;
    if (running_ != nullptr && running_->contends && running_->steps < until_)
      return ready_.take(*running_);
    for (running_ = nullptr; running_ == nullptr && !turns_.empty(); turns_ = turns_.subspan(1)) {
      const auto id = ids_.find(turns_.front().task);
      TaskState* task = id != ids_.end() ? ready_.movable(id->second) : nullptr;
      until_ = turns_.front().until;
      if (task != nullptr && (task->steps < until_ || task->op == Op::stall)) running_ = task;
    }
    return ready_.take(running_ != nullptr ? *running_ : dullest);
  }

  std::uint64_t pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound) override {
    return values_.next(kind, task, bound);
  }

  std::uint64_t pick_fault(FaultOdds odds, const TaskState& task, std::uint64_t bound) override {
    return values_.next(ChoiceKind::fault, task, bound, odds.tag());
  }

  std::uint64_t pick_stall(std::optional<double> /*chance*/, const TaskState& task,
                           std::uint64_t bound) override {
    return values_.stall(task, bound);
  }

 private:
  std::span<const Turn> turns_;
  PlannedValues values_;
  std::uint64_t steps_left_;
  ReadySet ready_;
  std::unordered_map<std::uint64_t, TaskId> ids_;
  TaskState* running_ = nullptr;
  std::uint64_t until_ = 0;
};

}  // namespace

const Outcome& run_guided(Runner& runner, const Plan& plan, std::uint64_t most_steps) {
  return runner.run(*std::make_unique<Guided>(plan, most_steps), nullptr);
}

}  // namespace heddle::detail
