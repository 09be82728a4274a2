#pragma once

#include <cstdint>

#include "base/rng.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

class PlannedValues;

/// The random numbers of one run, and how a sampler picks values, faults and stalls with them.
class RandomChoices {
 public:
  /// All that the run draws follows from `seed`, but for the values that `pinned` holds.
  void begin_run(std::uint64_t seed, std::uint64_t expected_steps, PlannedValues* pinned);
  /// Goes on with other random numbers. The run keeps its allowance of stalls.
  void reseed(std::uint64_t seed);
  std::uint64_t pick_fault(FaultOffer offer, const TaskState& task, std::uint64_t bound);
  std::uint64_t pick_stall(std::optional<double> chance, const TaskState& task,
                           std::uint64_t bound);
  std::uint64_t pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound);

  Rng rng;

 private:
  std::uint64_t pick_strength(FaultOffer offer, std::uint64_t bound);
  std::uint64_t pick_number(std::uint64_t bound);
  std::uint64_t pick_stale(const TaskState& task, std::uint64_t bound);
  std::uint64_t pick_action(const TaskState& task, std::uint64_t bound);

  std::uint64_t seed_ = 0;
  PlannedValues* pinned_ = nullptr;
  std::uint64_t spurious_odds_ = 0;  ///< One in this many; 0 for never.
  std::uint64_t last_number_ = 0;
  std::uint64_t expected_steps_ = 0;
  bool stalls_drawn_ = false;
  bool stalls_pinned_ = false;
  std::uint64_t stalls_left_ = 0;
  std::uint64_t steps_to_stall_ = 0;
};

}  // namespace heddle::detail
