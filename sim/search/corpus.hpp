#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "search/recipe.hpp"

namespace heddle::detail {

/// For each feature that some run has reached, the run that reached it soonest. New runs are
/// variations of those, and most often of the ones whose feature is rare.
class Corpus {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::uint64_t runs() const { return runs_; }

  /// Starts afresh if it has grown too large.
  void add(const Recipe& recipe, const Outcome& outcome);
  /// The corpus must not be empty.
  Recipe vary(Rng& rng);

 private:
  struct Entry {
    std::uint64_t key = 0;
    double score = 0;
    std::uint32_t run = UINT32_MAX;  ///< An index into `kept_`.
    std::uint32_t position = UINT32_MAX;
    std::uint32_t visits = 0;  ///< Runs that have reached the feature, or have been sent there.
    std::uint32_t last_visitor = 0;
  };

  /// Null if there is no room for another of its kind.
  Entry* entry_of(const Feature& feature);
  std::uint32_t& slot_of(std::uint64_t key);
  Entry& pick_entry(Rng& rng);

  std::vector<Entry> entries_;
  /// Finds an entry by its key, with one more than its index. A standard map took a sixth of a
  /// search.
  std::vector<std::uint32_t> slots_;
  std::array<std::vector<std::uint32_t>, feature_kinds> by_kind_;  ///< Oldest first.
  std::deque<KeptRun> kept_;
  std::size_t kept_bytes_ = 0;
  std::uint32_t runs_ = 0;
};

}  // namespace heddle::detail
