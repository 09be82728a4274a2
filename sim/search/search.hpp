// The one search loop, behind `check`, `run`, `exec` and `sweep`.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runner/runner.hpp"
#include "search/corpus.hpp"
#include "search/distinct_counter.hpp"
#include "search/epochs.hpp"
#include "search/run_counts.hpp"

namespace heddle::detail {

inline constexpr auto strategy_names = std::to_array<std::string_view>(
    {"auto", "random", "pct", "pos", "surw", "hold_back", "feedback", "exhaustive"});

struct SearchPlan {
  std::string strategy = "auto";
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
  std::optional<std::uint64_t> preemption_bound{};
  /// Repeat some runs, to see that the program is deterministic.
  bool checks_determinism = false;
  /// For a sampling search that is one part of a larger one: the index of its first run, which
  /// begins a batch. Its discarded runs are not made up for, since the next index is another
  /// part's.
  std::optional<std::uint64_t> first_index{};
  /// So many of its first runs measure their ranges.
  std::uint64_t measured_runs = 0;
  /// A run that had no choice is the last.
  bool ends_without_choice = false;
  /// If set, it is asked before each run but the first. False ends the search.
  std::function<bool()> goes_on{};
  /// If set, it is asked before each repeat, with the number of runs that would take as long.
  std::function<bool(std::uint64_t runs)> has_time_for{};
  Learning learning = Learning::by_epoch;
  Corpus* corpus =
      nullptr;  ///< For one part of a larger search: what the earlier parts have learnt.
};

/// Gets each run that was not discarded, with its digest and its number from 1. It may make runs
/// itself if the outcome is a failure. False ends the search.
using RunListener =
    std::function<bool(const Outcome& outcome, std::uint64_t digest, std::uint64_t number)>;

/// Makes runs, and adds them to `counts`, until the plan is used up, `listener` has had enough, or
/// no verdict is possible any more.
void search(Runner& runner, const SearchPlan& plan, RunCounts& counts, const RunListener& listener);

struct SearchResult : RunCounts {
  std::uint64_t distinct_runs = 0;
  std::optional<Outcome> failure;  ///< Of the last run.
  bool had_no_choice = false;      ///< That is why it has ended.
};

/// Is shown the runs so far before each further one. False ends the search.
using SearchWatcher = std::function<bool(const RunCounts& counts, const DistinctCounter& distinct)>;

/// Searches until the first failure.
SearchResult search(Runner& runner, SearchPlan plan, const SearchWatcher& watcher = {});

}  // namespace heddle::detail
