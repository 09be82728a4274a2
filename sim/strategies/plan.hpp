// A run, in a form that still means something after parts of it, or of the program, have changed.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "kernel/outcome.hpp"

namespace heddle::detail {

/// A stretch in which one task runs.
struct Turn {
  static constexpr std::uint64_t until_blocked = UINT64_MAX;

  std::uint64_t task = 0;               ///< Its key.
  std::uint64_t until = until_blocked;  ///< How many steps the task has taken, in all, at the end.
  std::uint64_t reached = 0;  ///< What that number was in the run that the plan comes from.
};

/// A choice other than a step.
struct Pick {
  std::uint64_t task = 0;  ///< Its key.
  ChoiceKind kind = ChoiceKind::value;
  std::uint64_t value = 0;
  std::uint64_t after = 0;  ///< How many steps its task had taken.
  FaultId fault{};
};

struct Plan {
  Plan() = default;
  Plan(std::span<const Choice> choices, std::span<const TaskLabel> tasks);

  /// Drops `count` actions of one task, from the one at `first` in `picks`, with their choices and
  /// their steps.
  void erase_actions(std::size_t first, std::size_t count);

  std::vector<Turn> turns;
  /// Those of one task are together, in order, so that a change of schedule does not move them.
  std::vector<Pick> picks;
};

/// Deals out a plan's picks: to each task its own, kind by kind, and then zeros.
class PlannedValues {
 public:
  explicit PlannedValues(std::span<const Pick> picks);
  std::uint64_t next(ChoiceKind kind, const TaskState& task, std::uint64_t bound,
                     FaultId fault = {});

 private:
  bool has_unnamed_faults_ = false;
  std::vector<Pick> sparse_;  ///< Each belongs to one step.
  std::map<std::tuple<std::uint64_t, ChoiceKind, FaultId>, std::vector<std::uint64_t>>
      left_;  ///< Last first.
};

}  // namespace heddle::detail
