#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "search/run_counts.hpp"
#include "search/runner.hpp"

namespace heddle::detail {

inline constexpr auto strategy_names =
    std::to_array<std::string_view>({"auto", "random", "pct", "pos", "surw", "exhaustive"});

struct SearchPlan {
  std::string strategy = "auto";
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
  std::optional<std::uint64_t> preemption_bound{};
  /// Repeat some runs, to see that the program is deterministic.
  bool guarded = false;
};

struct SearchResult : RunCounts {
  std::uint64_t distinct_runs = 0;
  std::optional<Outcome> failure;  ///< Of the last run.
};

/// Runs the program until a run fails or the plan is used up.
SearchResult search(Runner& runner, const SearchPlan& plan);

}  // namespace heddle::detail
