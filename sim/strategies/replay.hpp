#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/outcome.hpp"
#include "kernel/strategy.hpp"
#include "strategies/ready_set.hpp"

namespace heddle::detail {

/// The first point at which a run did not fit its recorded choices.
struct Divergence {
  std::uint64_t step = 0;
  std::string recorded;  ///< "a does lock on object 3"
  std::string found;     ///< "a is about to load object 4"
};

/// Makes exactly the recorded choices, and the simplest ones when those run out. It stops a run
/// that does not fit them.
class Replayer final : public Strategy {
 public:
  /// `labels` names the tasks of the recorded run, where known.
  Replayer(std::span<const Choice> choices, std::span<const TaskLabel> labels)
      : choices_(choices), labels_(labels) {}

  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;
  bool on_lone_step(TaskState& task) override { return pick_alone(task); }
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override;
  std::optional<std::uint64_t> pick_stall(std::optional<double> chance, const TaskState& task,
                                          std::uint64_t bound) override;

  /// A run that fails early has still failed, but one that passes early has diverged.
  std::optional<Divergence> finish(const Outcome& outcome);

 private:
  [[nodiscard]] std::string describe_instead(const Choice& next, const TaskState& other) const;
  void diverge(std::string found);

  std::span<const Choice> choices_;  ///< Those that have not been made.
  std::span<const TaskLabel> labels_;
  ReadySet ready_;
  std::vector<const TaskState*> tasks_;
  std::uint64_t steps_ = 0;
  std::optional<Divergence> divergence_;
};

}  // namespace heddle::detail
