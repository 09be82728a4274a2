// Finds the steps of a run that could have happened in the other order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernel/task_state.hpp"

namespace heddle::detail {

/// The objects that a step reads and writes.
class Footprint {
 public:
  struct Touch {
    std::uint32_t object;
    bool writes;
  };

  void add(std::uint32_t object, bool writes);
  void add(const Footprint& other);
  [[nodiscard]] bool conflicts_with(const Footprint& other) const;
  [[nodiscard]] std::span<const Touch> touches() const { return touches_; }

 private:
  std::vector<Touch> touches_;
};

/// A step that a task has taken, or is waiting to take.
struct Move {
  TaskId task = 0;
  std::uint32_t object = 0;
  Footprint footprint{};
  const Gate* gate = nullptr;  ///< Null if the step did not depend on it.
  bool gate_open = false;
  bool cancelled = false;  ///< So it could be taken whatever the gate.
};

struct TrackedStep : Move {
  std::vector<const Gate*> toggled{};
  std::vector<TaskId> enabled{};
  /// No task could move after it. These were waiting at a gate.
  bool then_quiet = false;
  std::vector<Move> waiting{};
};

/// Called for each race: to reverse it, one of `starters` must go first in place of step `step`.
using RaceHandler = std::function<void(std::size_t step, std::span<const TaskId> starters)>;

/// Reports the races whose later step is `first_new` or after it. This is the source-set method of
/// Abdulla et al. (2014), extended to steps that wait at a gate.
void find_races(std::span<const TrackedStep> steps, std::size_t first_new,
                const RaceHandler& handler);

}  // namespace heddle::detail
