#include "search/search.hpp"

#include <bit>

#include "search/determinism.hpp"
#include "search/distinct_counter.hpp"
#include "search/exhaustive.hpp"
#include "search/patience.hpp"
#include "search/portfolio.hpp"

namespace heddle::detail {
namespace {

constexpr std::uint64_t cost_of_repeat = 10;  ///< In runs.

/// Long runs come in small numbers.
bool is_due_for_repeat(const Outcome& outcome, std::uint64_t number) {
  constexpr std::uint64_t long_run = 10'000;
  if (outcome.ending != Ending::passed || outcome.forgotten.count != 0) return false;
  return number % 4096 == 0 ||
         (outcome.steps > long_run ? number == 1 || number == 256 : std::has_single_bit(number));
}

/// Where the runs of a search come from: a portfolio of samplers, or an exhaustive search.
class RunSource {
 public:
  explicit RunSource(const SearchPlan& plan)
      : plan_(plan),
        portfolio_(plan.strategy, plan.seed, plan.learning, plan.corpus),
        index_(plan.first_index.value_or(0)) {
    if (plan.strategy == "exhaustive") exhaustive_.emplace(plan.seed, plan.preemption_bound);
  }

  [[nodiscard]] bool has_more() const { return !exhaustive_ || !exhaustive_->finished(); }
  /// The index of the next run.
  [[nodiscard]] std::uint64_t index() const { return index_; }

  const Outcome& next(Runner& runner, RunCounts& counts) {
    ++index_;
    if (!exhaustive_) return portfolio_.run(runner, index_ - 1);
    const Outcome& outcome = exhaustive_->run(runner);
    if (const auto step = exhaustive_->diverged_at()) {
      counts.inconclusive =
          not_deterministic(*step, "other tasks or values were on offer than in the run before",
                            outcome.changed_files);
    }
    return outcome;
  }

  /// The program has more steps from now on, so the choices of earlier runs no longer fit it.
  void on_extra_steps() {
    portfolio_.forget_corpus();
    if (exhaustive_) exhaustive_.emplace(plan_.seed, plan_.preemption_bound);
  }

  void report_coverage(RunCounts& counts) const {
    if (!exhaustive_) return;
    counts.omission = exhaustive_->finished()                       ? exhaustive_->omission()
                      : counts.runs >= plan_.runs || !plan_.goes_on ? "the runs were used up first"
                                                                    : "the time was up first";
    counts.exhausted = counts.omission.empty() && counts.inconclusive.empty();
  }

 private:
  const SearchPlan& plan_;
  Portfolio portfolio_;
  std::optional<Exhaustive> exhaustive_;
  std::uint64_t index_;
};

}  // namespace

void search(Runner& runner, const SearchPlan& plan, RunCounts& counts,
            const RunListener& listener) {
  RunSource source(plan);
  Patience patience;
  const auto has_budget = [&] {
    return plan.first_index ? source.index() < *plan.first_index + plan.runs
                            : counts.runs < plan.runs && !counts.discards_outweigh(plan.runs);
  };
  while (has_budget() && source.has_more() && counts.inconclusive.empty()) {
    if (plan.goes_on && source.index() != plan.first_index.value_or(0) && !plan.goes_on()) break;
    runner.rules().measures_ranges =
        source.index() - plan.first_index.value_or(0) < plan.measured_runs;
    const Outcome* made = &source.next(runner, counts);
    runner.rules().measures_ranges = false;
    std::optional<Outcome> doubted;
    if (patience.doubts(*made)) {
      made = &doubted.emplace(*made);
      if (std::optional<Outcome> pass = patience.try_to_excuse(runner, *doubted))
        doubted = std::move(pass);
    }
    const Outcome& outcome = *made;
    // Copied, since further runs may come before they are added to the rules.
    const ExtraSteps extra_steps = outcome.new_extra_steps;
    const bool is_last = plan.ends_without_choice && outcome.had_no_choice;
    if (const std::optional<std::uint64_t> digest = counts.count(outcome)) {
      const std::uint64_t number = plan.first_index ? source.index() : counts.runs;
      const bool repeats = plan.checks_determinism && !is_last &&
                           is_due_for_repeat(outcome, number) &&
                           (!plan.has_time_for || plan.has_time_for(cost_of_repeat));
      if (!listener(outcome, *digest, number)) break;
      if (repeats && counts.inconclusive.empty())
        counts.inconclusive = find_nondeterminism(runner, Outcome(outcome));
    }
    if (is_last) break;
    if (extra_steps.empty()) continue;
    runner.rules().extra_steps.add(extra_steps);
    source.on_extra_steps();
  }
  source.report_coverage(counts);
}

SearchResult search(Runner& runner, SearchPlan plan, const SearchWatcher& watcher) {
  SearchResult result;
  DistinctCounter distinct;
  if (watcher) plan.goes_on = [&] { return watcher(result, distinct); };
  search(runner, plan, result, [&](const Outcome& outcome, std::uint64_t digest, std::uint64_t) {
    distinct.add(digest);
    result.had_no_choice = plan.ends_without_choice && outcome.had_no_choice;
    if (outcome.failed()) result.failure = outcome;
    return !result.failure;
  });
  result.distinct_runs = std::min(distinct.count(), result.runs);
  if (result.failure && plan.checks_determinism) {
    result.inconclusive = find_nondeterminism(runner, *result.failure);
    if (!result.inconclusive.empty()) result.failure.reset();
  }
  if (result.inconclusive.empty() && !result.failure &&
      (result.discards_outweigh(plan.runs) || result.runs == 0))
    result.inconclusive = result.describe_discards();
  return result;
}

}  // namespace heddle::detail
