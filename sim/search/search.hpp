#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "search/runner.hpp"

namespace heddle::detail {

inline constexpr auto strategy_names = std::to_array<std::string_view>({"auto", "random"});

struct SearchPlan {
  std::string strategy = "auto";
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
};

struct SearchResult {
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  std::uint64_t digest = 0;        ///< The sum of the runs' digests, so their order is no matter.
  std::optional<Outcome> failure;  ///< Of the last run.
};

/// Runs the program until a run fails or the plan is used up.
SearchResult search(Runner& runner, const SearchPlan& plan);

}  // namespace heddle::detail
