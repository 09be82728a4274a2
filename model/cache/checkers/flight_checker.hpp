#pragma once

#include <heddle/require.hpp>
#include <unordered_map>

#include "cache/journal.hpp"

namespace heddle::model::cache {

/// Checks `single_flight`. Fetches of a key overlap only if it was invalidated between their
/// starts.
class FlightChecker {
 public:
  explicit FlightChecker(bool enabled) : enabled_(enabled) {}

  void fetch_began(const Lookup& lookup) {
    if (!enabled_) return;
    const bool alone = open_.emplace(lookup.key, lookup.probe_returned).second;
    require(alone, "single_flight", "a second caller fetches {} while the first is still at it",
            lookup.key);
  }

  void fetch_ended(const Lookup& lookup) {
    const auto found = open_.find(lookup.key);
    if (found != open_.end() && found->second == lookup.probe_returned) open_.erase(found);
  }

  void invalidated(const Key& key) { open_.erase(key); }

 private:
  bool enabled_;
  std::unordered_map<Key, Position> open_;
};

}  // namespace heddle::model::cache
