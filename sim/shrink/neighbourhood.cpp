#include "shrink/neighbourhood.hpp"

#include <algorithm>

#include "shrink/effort.hpp"

namespace heddle::detail {

const Outcome& Neighbourhood::next() {
  if (tries_++ == 0) return follow(plan_);
  if (tries_ % 2 == 0 && !plan_.turns.empty()) return follow(mutated());
  if (!portfolio_) portfolio_.emplace("auto", rng_.next());
  return portfolio_->run(runner_, fresh_runs_++, &plan_);
}

const Outcome& Neighbourhood::follow(const Plan& plan) {
  return runner_.run({GuidedRun{&plan, most_steps_}}).outcome;
}

Plan Neighbourhood::mutated() {
  Plan plan = plan_;
  for (Pick& pick : plan.picks) {
    if (is_sparse(pick.kind) && rng_.one_in(2)) pick.after = shifted(pick.after, rng_);
  }
  vary_turns(plan.turns, rng_);
  return plan;
}

std::uint64_t shifted(std::uint64_t number, Rng& rng) {
  const std::uint64_t reach = rng.one_in(2) ? 2 : number * (1 + rng.below(4));
  const std::uint64_t down = std::min(number, reach);
  return std::max<std::uint64_t>(1, number - down + rng.up_to(reach + down));
}

void vary_turns(std::vector<Turn>& turns, Rng& rng) {
  const auto cut = [](const Turn& turn) { return turn.until != Turn::until_blocked; };
  do {
    auto turn = turns.begin() + static_cast<std::ptrdiff_t>(rng.below(turns.size()));
    if (std::ranges::any_of(turns, cut) && !rng.one_in(4)) {
      while (!cut(*turn)) turn = turn + 1 != turns.end() ? turn + 1 : turns.begin();
      turn->until = shifted(turn->until, rng);
    } else if (rng.one_in(2)) {
      std::iter_swap(turn, turns.begin() + static_cast<std::ptrdiff_t>(rng.below(turns.size())));
    } else {
      turn->until = 1 + rng.up_to(turn->reached);
    }
  } while (rng.one_in(3));
}

NearResult search_near(Runner& runner, const Plan& plan, const std::string& property,
                       std::uint64_t runs) {
  constexpr std::uint64_t steps_per_run = 20'000;
  NearResult result;
  std::uint64_t effort = 0;
  Neighbourhood neighbourhood(runner, plan, 0);
  while (result.runs < runs && effort / steps_per_run < runs && !result.failure) {
    const Outcome& outcome = neighbourhood.next();
    ++result.runs;
    result.steps += outcome.steps;
    effort += effort_of(outcome);
    if (!outcome.failed()) {
      runner.rules().extra_steps.add(outcome.new_extra_steps);
      continue;
    }
    if (outcome.property == property) {
      result.failure = outcome;
    } else {
      result.other_property = outcome.property;
    }
  }
  return result;
}

}  // namespace heddle::detail
