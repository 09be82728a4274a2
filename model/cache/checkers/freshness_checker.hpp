#pragma once

#include <algorithm>
#include <chrono>
#include <heddle/require.hpp>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cache/journal.hpp"

namespace heddle::model::cache {

/// Checks `never_stale`. No hit is as old as the ttl, and nothing that was asked for before an
/// invalidation is stored after it or given to a caller who came after it.
class FreshnessChecker {
 public:
  explicit FreshnessChecker(std::optional<Clock::duration> ttl) : ttl_(ttl) {}

  void invalidated(const Key& key, Position at) { invalidations_[key].push_back(at); }

  void filled(const Lookup& lookup, const Answer& answer, const Fill& fill, Position at) {
    origins_[answer.call] = {lookup.probe_returned, lookup.now};
    require(!fill.stored || !invalidated_between(lookup.key, lookup.probe_returned, at),
            "never_stale", "a fill of {} began before an invalidation, and landed after it",
            lookup.key);
  }

  void hit(const Lookup& lookup, const Answer& answer) const {
    if (!ttl_) return;
    using Seconds = std::chrono::duration<double>;
    const Clock::duration age = lookup.now - origins_.at(answer.call).filled;
    require(age < *ttl_, "never_stale", "{} was served at an age of {}s, but the ttl is {}s",
            lookup.key, Seconds(age).count(), Seconds(*ttl_).count());
  }

  void answered(const Lookup& lookup, const Answer& answer) const {
    require(!invalidated_between(lookup.key, origins_.at(answer.call).asked, lookup.probe_called),
            "never_stale", "{} was invalidated, but a later lookup got the answer of call {}",
            lookup.key, answer.call);
  }

 private:
  struct Origin {
    Position asked;
    Clock::time_point filled;
  };

  [[nodiscard]] bool invalidated_between(const Key& key, Position from, Position to) const {
    const auto found = invalidations_.find(key);
    if (found == invalidations_.end()) return false;
    const auto next = std::ranges::upper_bound(found->second, from);
    return next != found->second.end() && *next < to;
  }

  std::optional<Clock::duration> ttl_;
  std::unordered_map<std::uint64_t, Origin> origins_;  ///< Keyed by `Answer::call`.
  std::unordered_map<Key, std::vector<Position>> invalidations_;
};

}  // namespace heddle::model::cache
