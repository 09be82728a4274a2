#include "shrink/simplest.hpp"

#include <algorithm>
#include <tuple>

#include "shrink/effort.hpp"

namespace heddle::detail {
namespace {

std::ptrdiff_t path_length(const Plan& plan) {
  return std::ranges::count_if(plan.picks, [](const Pick& pick) {
    return pick.kind == ChoiceKind::draw_path && pick.value != 0;
  });
}

}  // namespace

Simplest::Simplest(Runner& runner, Outcome failure, std::uint64_t runs, const SameBug& is_same_bug)
    : runner_(runner),
      is_same_bug_(is_same_bug),
      outcome_(std::move(failure)),
      plan_(outcome_.choices, outcome_.tasks),
      cost_(outcome_, plan_),
      runs_left_(runs) {}

bool Simplest::attempt(const Plan& plan, std::uint64_t tries, bool extends_path) {
  Neighbourhood neighbourhood = around(plan);
  for (overran_path_ = false; tries != 0 && has_budget(); --tries) {
    const Outcome* failure = next_failure(neighbourhood);
    if (extends_path && overran_path_) return false;
    if (failure != nullptr && consider(*failure, extends_path)) return true;
  }
  return false;
}

const Outcome* Simplest::failure_of(const Plan& plan) {
  Neighbourhood neighbourhood = around(plan);
  return next_failure(neighbourhood);
}

bool Simplest::consider(const Outcome& failure, bool extends_path) {
  Plan followed(failure.choices, failure.tasks);
  Cost cost(failure, followed);
  const bool is_further =
      extends_path && path_length(followed) > path_length(plan_) &&
      std::tie(cost.losses, cost.faults) <= std::tie(cost_.losses, cost_.faults);
  return (is_further || cost < cost_) && keep(failure, std::move(followed), std::move(cost));
}

bool Simplest::start_from(const Outcome& failure) {
  Plan followed(failure.choices, failure.tasks);
  Cost cost(failure, followed);
  return keep(failure, std::move(followed), std::move(cost));
}

// `failure` is a copy, since `is_same_bug_` may make runs.
bool Simplest::keep(Outcome failure, Plan plan, Cost cost) {
  if (is_same_bug_ && !is_same_bug_(failure)) return false;
  outcome_ = std::move(failure);
  plan_ = std::move(plan);
  cost_ = std::move(cost);
  ++improvements_;
  return true;
}

Neighbourhood Simplest::around(const Plan& plan) const {
  return {runner_, plan, runs_left_, 4 * outcome_.steps + 1000};
}

const Outcome* Simplest::next_failure(Neighbourhood& neighbourhood) {
  // A long run uses up the budget like several short ones.
  constexpr std::uint64_t steps_per_run = 1000;
  const Outcome& outcome = neighbourhood.next();
  runs_left_ -= std::min(runs_left_, 1 + effort_of(outcome) / steps_per_run);
  overran_path_ = outcome.path_overrun;
  return outcome.failed() && outcome.property == outcome_.property ? &outcome : nullptr;
}

}  // namespace heddle::detail
