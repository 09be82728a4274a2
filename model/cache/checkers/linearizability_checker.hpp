#pragma once

#include <heddle/require.hpp>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cache/journal.hpp"

namespace heddle::model::cache {

/// `linearizable`. Fills and invalidations are replayed on a plain map in the order in which they
/// returned, and a probe must see what its key held at some instant of the call. The choice of a
/// victim is left to `lru_order`.
///
/// `heddle::Linearizable` needs no such order, but copies its model for each call and is
/// exponential in the calls that overlap. The tests use it as a second opinion.
class LinearizabilityChecker {
 public:
  explicit LinearizabilityChecker(std::optional<Clock::duration> ttl) : ttl_(ttl) {}

  void hit(const Lookup& lookup, const Answer& answer) {
    const std::vector<Stay>& stays = keys_[lookup.key].stays;
    for (auto stay = stays.rbegin(); stay != stays.rend() && stay->until > lookup.probe_called;
         ++stay) {
      if (stay->call == answer.call) return;
    }
    require(false, property, "a probe of {} returned {}, which that key never held during the call",
            lookup.key, answer.text());
  }

  void missed(const Lookup& lookup) {
    const Stay* stay = keys_[lookup.key].current();
    require(stay == nullptr || stay->from > lookup.probe_called, property,
            "a probe of {} missed, though the key was cached throughout the call", lookup.key);
  }

  void filled(const Lookup& lookup, const Answer& answer, const Fill& fill, Position at) {
    Past& past = keys_[lookup.key];
    const bool due = past.current() == nullptr && past.invalidated < lookup.probe_returned;
    require(fill.stored == due, property, "a fill of {} was {}", lookup.key,
            due ? "dropped for no reason" : "stored over an earlier fill or an invalidation");
    if (fill.stored) past.stays.push_back({answer.call, lookup.now, at});
    if (fill.evicted) keys_[*fill.evicted].drop(at);
  }

  void invalidated(const Key& key, bool dropped, Position at) {
    Past& past = keys_[key];
    require(dropped == (past.current() != nullptr), property,
            "invalidating {} returned {}, but the key was {}", key, dropped,
            dropped ? "not cached" : "cached");
    past.invalidated = at;
    past.drop(at);
  }

  void expired(const Key& key, Clock::time_point now, Position at) {
    Past& past = keys_[key];
    const Stay* stay = past.current();
    require(stay != nullptr && ttl_ && stay->filled + *ttl_ <= now, property,
            "{} was dropped as expired, but had no entry that old", key);
    past.drop(at);
  }

 private:
  static constexpr const char* property = "linearizable";
  static constexpr Position open = std::numeric_limits<Position>::max();

  /// The time that one answer spent in the cache.
  struct Stay {
    std::uint64_t call;
    Clock::time_point filled;
    Position from;
    Position until = open;
  };

  struct Past {
    std::vector<Stay> stays;
    Position invalidated = 0;

    Stay* current() {
      return !stays.empty() && stays.back().until == open ? &stays.back() : nullptr;
    }
    void drop(Position at) {
      if (Stay* stay = current()) stay->until = at;
    }
  };

  std::optional<Clock::duration> ttl_;
  std::unordered_map<Key, Past> keys_;
};

}  // namespace heddle::model::cache
