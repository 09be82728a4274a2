#pragma once

#include <cstdint>

#include "shrink/cost.hpp"
#include "shrink/neighbourhood.hpp"
#include "shrink/shrinker.hpp"

namespace heddle::detail {

/// The simplest failure so far, and the budget for finding a simpler one. All passes of the
/// shrinker make their runs through it.
class Simplest {
 public:
  Simplest(Runner& runner, Outcome failure, std::uint64_t runs, const SameBug& is_same_bug);

  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Cost& cost() const { return cost_; }
  [[nodiscard]] std::uint64_t improvements() const { return improvements_; }

  [[nodiscard]] std::uint64_t runs_left() const { return runs_left_; }
  [[nodiscard]] bool has_budget() const { return runs_left_ > reserve_; }
  /// Keeps so much of the budget from the passes that follow.
  void set_reserve(std::uint64_t runs) { reserve_ = runs; }

  /// Runs `plan`, then schedules around it, and keeps the first failure that is simpler. A longer
  /// shrink path is simpler whatever it costs, so with `extends_path` any failure will do.
  bool attempt(const Plan& plan, std::uint64_t tries = 1, bool extends_path = false);
  /// Whether the last run asked a generator for a shrink that it lacks.
  [[nodiscard]] bool overran_path() const { return overran_path_; }

  /// One run of `plan`, if the same property fails in it. It is valid until the next run.
  const Outcome* failure_of(const Plan& plan);
  /// Keeps `failure` in place of the simplest, whatever it costs, unless it is another bug. This
  /// may make runs.
  bool start_from(const Outcome& failure);

 private:
  bool consider(const Outcome& failure, bool extends_path);
  bool keep(Outcome failure, Plan plan, Cost cost);
  [[nodiscard]] Neighbourhood around(const Plan& plan) const;
  const Outcome* next_failure(Neighbourhood& neighbourhood);

  Runner& runner_;
  const SameBug& is_same_bug_;
  Outcome outcome_;
  Plan plan_;
  Cost cost_;
  std::uint64_t runs_left_;
  std::uint64_t reserve_ = 0;
  std::uint64_t improvements_ = 0;
  bool overran_path_ = false;
};

}  // namespace heddle::detail
