#pragma once

#include <cstdint>
#include <heddle/require.hpp>

namespace heddle::model::cache {

/// Checks `accounting`. A lookup that is still open may or may not have been counted, so the
/// counters have bounds, which are equal when no lookup is open.
class AccountingChecker {
 public:
  void began() { ++lookups_; }
  void ended(bool hit) { ++(hit ? hits_ : misses_); }

  void check(std::uint64_t hits, std::uint64_t misses) const {
    require(hits >= hits_ && misses >= misses_ && hits + misses <= lookups_, "accounting",
            "the cache reports hits {} and misses {}, but of {} lookups, {} have ended as hits and "
            "{} as misses",
            hits, misses, lookups_, hits_, misses_);
  }

  [[nodiscard]] std::uint64_t lookups() const { return lookups_; }

 private:
  std::uint64_t lookups_ = 0;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace heddle::model::cache
