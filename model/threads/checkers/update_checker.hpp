#pragma once

#include <cstdint>
#include <heddle/require.hpp>
#include <set>

namespace heddle::model::threads {

/// Increments return 1, 2, 3 and so on, each once, though not always in that order. So a lost
/// update shows as soon as a number comes twice, long before the total can be judged.
class UpdateChecker {
 public:
  void returned(std::int64_t count) {
    ++increments_;
    const bool fresh = count > all_up_to_ && early_.insert(count).second;
    require(fresh, "no_lost_update", "two increments both made the count {}", count);
    while (early_.erase(all_up_to_ + 1) != 0) ++all_up_to_;
  }

  /// Checks the final count. No increment may be under way.
  void finish(std::int64_t count) const {
    require(count == increments_, "no_lost_update", "the count is {} after {} increments", count,
            increments_);
  }

 private:
  std::int64_t increments_ = 0;
  std::int64_t all_up_to_ = 0;
  std::set<std::int64_t> early_;  ///< Numbers that came before a smaller one.
};

}  // namespace heddle::model::threads
