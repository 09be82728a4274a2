#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/runner.hpp"

namespace heddle::detail {

/// A depth-first search of every choice, which skips schedules that differ from one already seen
/// only in the order of independent steps.
///
/// Under a preemption bound nothing is skipped that way, since the schedule that would stand in for
/// a skipped one may lie beyond the bound.
class Exhaustive {
 public:
  Exhaustive(std::uint64_t seed, std::optional<std::uint64_t> preemption_bound)
      : rng_(seed), bound_(preemption_bound) {}

  /// Makes the next run. Call it only until `finished`.
  const Outcome& run(Runner& runner);

  [[nodiscard]] bool finished() const { return finished_; }
  /// What was left out even if it has finished; "" for nothing.
  [[nodiscard]] const std::string& omission() const { return omission_; }
  /// The step at which the last run did not repeat the choices of the one before.
  [[nodiscard]] std::optional<std::uint64_t> diverged_at() const { return diverged_at_; }

 private:
  void add_alternatives(Exploration& found, const Outcome& outcome);
  void backtrack(std::span<const std::size_t> node_of_step);

  Rng rng_;
  std::optional<std::uint64_t> bound_;
  std::vector<PathNode> path_;
  std::size_t first_new_step_ = 0;  ///< The first step in which the next run differs from the last.
  bool finished_ = false;
  std::string omission_;
  std::optional<std::uint64_t> diverged_at_;
};

}  // namespace heddle::detail
