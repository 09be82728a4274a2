#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "kernel/strategy.hpp"
#include "strategies/plan.hpp"
#include "strategies/ready_set.hpp"

namespace heddle::detail {

/// Follows a plan as far as it fits, and makes the simplest choices elsewhere.
class Guided final : public Strategy {
 public:
  /// It stops the run after `most_steps`.
  Guided(const Plan& plan, std::uint64_t most_steps)
      : turns_(plan.turns), values_(plan.picks), steps_left_(most_steps) {}

  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;
  bool on_lone_step(TaskState& task) override { return pick_alone(task); }
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override {
    return values_.next(kind, task, bound);
  }
  std::optional<std::uint64_t> pick_fault(FaultOffer offer, const TaskState& task,
                                          std::uint64_t bound) override {
    return values_.next(ChoiceKind::fault, task, bound, offer.fault);
  }
  std::optional<std::uint64_t> pick_stall(std::optional<double> /*chance*/, const TaskState& task,
                                          std::uint64_t bound) override {
    return values_.next(ChoiceKind::stall, task, bound);
  }

 private:
  std::span<const Turn> turns_;  ///< Those that have not begun.
  PlannedValues values_;
  std::uint64_t steps_left_;
  ReadySet ready_;
  std::unordered_map<std::uint64_t, TaskId> ids_;  ///< By key.
  TaskState* running_ = nullptr;                   ///< Whose turn it is.
  std::uint64_t until_ = 0;
};

}  // namespace heddle::detail
