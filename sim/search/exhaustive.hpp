#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/tracker.hpp"
#include "search/races.hpp"
#include "search/runner.hpp"

namespace heddle::detail {

/// A depth-first search of every choice, which skips schedules that differ from one already seen
/// only in the order of independent steps.
///
/// Under a preemption bound nothing is skipped that way, since the schedule that would stand in for
/// a skipped one may lie beyond the bound.
class Exhaustive final : public Strategy, public Tracker {
 public:
  Exhaustive(std::uint64_t seed, std::optional<std::uint64_t> preemption_bound)
      : rng_(seed), bound_(preemption_bound) {}

  const Outcome& run(Runner& runner);

  [[nodiscard]] bool finished() const { return finished_; }
  /// What was left out even if it has finished; "" for nothing.
  [[nodiscard]] const std::string& omission() const { return omission_; }
  /// The step at which the last run did not repeat the choices of the one before.
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const { return diverged_at_; }

 private:
  using Sleepers = std::map<TaskId, Footprint>;

  struct Node {
    Choice choice;
    // The rest is for steps.
    std::vector<TaskId> enabled{};
    std::set<TaskId> to_try{};
    /// Tasks that need not go next, since that has been covered, with what their step touches.
    Sleepers asleep{};
    Footprint footprint{};  ///< Of the chosen step, under all of its values so far.
  };

  void on_ready(TaskState& task) override;
  TaskState* pick_task() override;
  std::uint64_t pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound) override;
  std::uint64_t pick_stall(std::optional<double> chance, const TaskState& task,
                           std::uint64_t bound) override;
  Tracker* tracker() override { return this; }

  void on_touch(std::uint32_t object, bool writes) override;
  void on_gate(const Gate& gate) override;
  void on_enable(const TaskState& task) override;
  void on_quiet() override;
  void on_spin() override;

  bool extend(std::vector<TaskId> enabled);
  void schedule(std::size_t step, std::span<const TaskId> starters);
  void backtrack();
  static Move move_of(const TaskState& task);

  Rng rng_;
  std::optional<std::uint64_t> bound_;
  std::vector<Node> path_;
  std::size_t first_new_step_ = 0;
  bool finished_ = false;
  std::string omission_;
  std::optional<std::uint64_t> diverged_at_;

  // The current run.
  std::size_t depth_ = 0;
  std::uint64_t preemptions_ = 0;
  std::vector<TaskState*> tasks_;
  std::map<TaskId, TaskState*> ready_;
  std::vector<TrackedStep> steps_;
  std::vector<std::size_t> node_of_step_;
};

}  // namespace heddle::detail
