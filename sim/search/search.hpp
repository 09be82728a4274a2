#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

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

struct SearchResult {
  std::uint64_t runs = 0;  ///< Not counting the discarded ones.
  std::uint64_t discarded = 0;
  std::uint64_t distinct_runs = 0;
  std::uint64_t steps = 0;
  std::uint64_t digest = 0;  ///< The sum of the runs' digests, so their order is no matter.
  std::map<std::string, std::uint64_t> situations;  ///< How many runs reached each.
  bool exhausted = false;
  std::string omission;  ///< Why an exhaustive search is not exhausted.

  std::optional<Outcome> failure;  ///< Of the last run.
  std::string doubt;               ///< Why there is no verdict.
};

/// Runs the program until a run fails or the plan is used up.
SearchResult search(Runner& runner, const SearchPlan& plan);

}  // namespace heddle::detail
