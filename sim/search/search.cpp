#include "search/search.hpp"

#include <fmt/format.h>

#include <bit>

#include "search/determinism.hpp"
#include "search/distinct_counter.hpp"
#include "search/exhaustive.hpp"
#include "search/portfolio.hpp"

namespace heddle::detail {
namespace {

/// A repeat costs as much as ten runs, and long runs come in small numbers.
bool is_due_for_guard(std::uint64_t run, std::uint64_t steps) {
  constexpr std::uint64_t long_run = 10'000;
  return run % 4096 == 0 || (steps > long_run ? run == 1 || run == 256 : std::has_single_bit(run));
}

class Search {
 public:
  Search(Runner& runner, const SearchPlan& plan) : runner_(runner), plan_(plan) {}

  void sample() {
    const auto portfolio = std::make_unique<Portfolio>(plan_.strategy, plan_.seed);
    for (std::uint64_t index = 0; goes_on(); ++index) count(portfolio->run(runner_, index));
  }

  void exhaust() {
    auto exhaustive = std::make_unique<Exhaustive>(plan_.seed, plan_.preemption_bound);
    while (goes_on() && !exhaustive->finished()) {
      if (count(exhaustive->run(runner_)))
        exhaustive = std::make_unique<Exhaustive>(plan_.seed, plan_.preemption_bound);
      if (const auto step = exhaustive->diverged_at()) {
        result_.doubt =
            not_deterministic(*step, "other tasks or values were on offer than in the run before");
      }
    }
    result_.omission =
        exhaustive->finished() ? exhaustive->omission() : "the runs were used up first";
    result_.exhausted = result_.omission.empty() && result_.doubt.empty();
  }

  SearchResult conclude() {
    result_.distinct_runs = std::min(distinct_.count(), result_.runs);
    if (result_.doubt.empty() && !result_.failure && (gave_up() || result_.runs == 0))
      result_.doubt = result_.doubt_over_discards();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool gave_up() const { return result_.discards_outweigh(plan_.runs); }
  [[nodiscard]] bool goes_on() const {
    return result_.runs < plan_.runs && !result_.failure && result_.doubt.empty() && !gave_up();
  }

  /// True if the runner has learnt new steps from it.
  bool count(const Outcome& outcome) {
    tally(outcome);
    // The guard's runs are the same run, so `outcome` is as it was.
    return !result_.failure && runner_.learn_from(outcome);
  }

  void tally(const Outcome& outcome) {
    const std::optional<std::uint64_t> digest = result_.count(outcome);
    if (!digest) return;
    distinct_.add(*digest);
    if (outcome.failed()) result_.failure = outcome;
    const bool sampled = outcome.ending == Ending::passed && outcome.forgotten.count == 0 &&
                         is_due_for_guard(result_.runs, outcome.steps);
    if (plan_.guarded && (outcome.failed() || sampled)) {
      result_.doubt = find_nondeterminism(runner_, Outcome(outcome));
      if (!result_.doubt.empty()) result_.failure.reset();
    }
  }

  Runner& runner_;
  const SearchPlan& plan_;
  SearchResult result_;
  DistinctCounter distinct_;
};

}  // namespace

SearchResult search(Runner& runner, const SearchPlan& plan) {
  Search search(runner, plan);
  if (plan.strategy == "exhaustive") {
    search.exhaust();
  } else {
    search.sample();
  }
  return search.conclude();
}

}  // namespace heddle::detail
