#include "search/search.hpp"

#include "search/random_walk.hpp"

namespace heddle::detail {

SearchResult search(Runner& runner, const SearchPlan& plan) {
  SearchResult result;
  RandomWalk strategy;
  while (result.runs < plan.runs && !result.failure) {
    strategy.begin_run(derive(plan.seed, result.runs++));
    const Outcome& outcome = runner.run(strategy, nullptr);
    result.steps += outcome.steps;
    result.digest += digest_of(outcome.choices);
    if (outcome.failed()) result.failure = outcome;
  }
  return result;
}

}  // namespace heddle::detail
