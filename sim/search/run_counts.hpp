#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "kernel/outcome.hpp"
#include "search/reach_counts.hpp"

namespace heddle::detail {

/// What a search and a sweep both keep of their runs.
struct RunCounts {
  static constexpr std::uint64_t discards_per_run = 10;

  /// Gives the run's digest, or nothing if it was discarded.
  std::optional<std::uint64_t> count(const Outcome& outcome) {
    const bool counts = outcome.ending != Ending::discarded;
    for (const Situation& situation : outcome.situations)
      situations[situation.name] += counts && situation.reached ? 1 : 0;
    if (!counts) {
      ++discarded;
      return std::nullopt;
    }
    const std::uint64_t own = outcome.digest();
    ++runs;
    reach.add(outcome.reach);
    steps += outcome.steps;
    digest += own;
    if (outcome.ending == Ending::uncontrolled) inconclusive = outcome.message;
    return own;
  }

  /// Whether so many were discarded that `wanted` runs are out of reach.
  [[nodiscard]] bool discards_outweigh(std::uint64_t wanted) const {
    return discarded / discards_per_run >= std::max<std::uint64_t>(wanted, 10);
  }

  [[nodiscard]] std::string describe_discards() const {
    return fmt::format(
        "gave up: {} runs were discarded by a precondition or a generator, and only {} were not",
        discarded, runs);
  }

  std::uint64_t runs = 0;  ///< Not counting the discarded ones.
  std::uint64_t discarded = 0;
  std::uint64_t steps = 0;
  std::uint64_t digest = 0;  ///< The sum of the runs' digests, so their order does not matter.
  std::map<std::string, std::uint64_t> situations;  ///< How many runs reached each.
  ReachCounts reach;
  bool exhausted = false;
  std::string omission;      ///< Why an exhaustive search is not exhausted.
  std::string inconclusive;  ///< Why there is no verdict; "" if there can be one.
};

}  // namespace heddle::detail
