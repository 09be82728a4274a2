#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernel/execution.hpp"
#include "strategies/footprint.hpp"

namespace heddle::detail {

/// One choice on the path from the root of an exhaustive search to its current run.
struct PathNode {
  Choice choice;
  // The rest is for steps.
  std::vector<TaskId> enabled{};
  std::set<TaskId> to_try{};
  /// The sleep set: tasks that need not go next, since that has been covered, each with what its
  /// step touches.
  std::map<TaskId, Footprint> asleep{};
  Footprint footprint{};  ///< Of the chosen step, under all of its values so far.
};

/// What one run of an exhaustive search has shown.
struct Exploration {
  std::size_t depth = 0;            ///< How many nodes it passed, new ones included.
  std::vector<PathNode> new_nodes;  ///< Those beyond the path that it was given.
  std::vector<TrackedStep> steps;
  std::vector<std::size_t> node_of_step;
  std::string omission;  ///< What kind of schedule it has had to leave out; "" if none.
  /// The step at which it was offered other choices than the path says.
  std::optional<std::uint64_t> diverged_at;
  Rng rng;                             ///< For generators, as the run left it.
  std::vector<std::size_t> boot_ends;  ///< The steps at which the power has failed.
};

/// Makes one run of an exhaustive search: it follows a path, extends it with the simplest choices
/// that the sleep sets allow, and notes what each step depends on.
class PathFollower final : public Strategy, public StepObserver {
 public:
  PathFollower(std::span<const PathNode> path, std::optional<std::uint64_t> preemption_bound,
               Rng rng)
      : path_(path), bound_(preemption_bound) {
    found_.rng = rng;
  }

  void observe(Execution& run);
  Exploration finish() { return std::move(found_); }

 private:
  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;
  bool on_lone_step(TaskState& task) override { return pick_alone(task); }
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override;
  std::optional<std::uint64_t> pick_stall(std::optional<double> chance, const TaskState& task,
                                          std::uint64_t bound) override;

  void on_spawn(const TaskState& task) override;
  void before_step(const TaskState& task, Op next) override;
  void on_step(const TaskState& task) override;
  void on_touch(const Object* object, bool writes) override;
  void on_gate_change(const Gate& gate) override;
  void on_notify(const TaskState& task) override;
  void on_kill(const TaskState& task) override;
  void on_spin() override;
  void on_idle() override;

  [[nodiscard]] const PathNode& node_at(std::size_t depth) const {
    return depth < path_.size() ? path_[depth] : found_.new_nodes[depth - path_.size()];
  }
  [[nodiscard]] const TaskState* last_task() const {
    return found_.steps.empty() ? nullptr : &run_->tasks[found_.steps.back().task];
  }
  bool extend(std::vector<TaskId> enabled);

  std::span<const PathNode> path_;
  std::optional<std::uint64_t> bound_;
  const Execution* run_ = nullptr;
  std::uint64_t preemptions_ = 0;
  std::map<TaskId, TaskState*> ready_;
  Exploration found_;
};

}  // namespace heddle::detail
