#pragma once

#include <heddle/require.hpp>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cache/journal.hpp"

namespace heddle::model::cache {

/// Checks `linearizable`. Fills and invalidations are replayed on a plain map in the order in which
/// they returned, and a probe must see what its key held at some instant of the call. The choice of
/// a victim is left to `lru_order`.
///
/// `heddle::Linearizable` needs no such order, but copies its model for each call and is
/// exponential in the calls that overlap. The tests use it to cross-check this class.
class LinearizabilityChecker {
 public:
  explicit LinearizabilityChecker(std::optional<Clock::duration> ttl) : ttl_(ttl) {}

  void hit(const Lookup& lookup, const Answer& answer) {
    const std::vector<CachedSpan>& spans = keys_[lookup.key].spans;
    for (auto span = spans.rbegin(); span != spans.rend() && span->until > lookup.probe_called;
         ++span) {
      if (span->call == answer.call) return;
    }
    require(false, property, "a probe of {} returned {}, which that key never held during the call",
            lookup.key, answer.text());
  }

  void missed(const Lookup& lookup) {
    const CachedSpan* span = keys_[lookup.key].current();
    require(span == nullptr || span->from > lookup.probe_called, property,
            "a probe of {} missed, though the key was cached throughout the call", lookup.key);
  }

  void filled(const Lookup& lookup, const Answer& answer, const Fill& fill, Position at) {
    KeyHistory& history = keys_[lookup.key];
    const bool due = history.current() == nullptr && history.invalidated < lookup.probe_returned;
    require(fill.stored == due, property, "a fill of {} was {}", lookup.key,
            due ? "dropped for no reason" : "stored over an earlier fill or an invalidation");
    if (fill.stored) history.spans.push_back({answer.call, lookup.now, at});
    if (fill.evicted) keys_[*fill.evicted].drop(at);
  }

  void invalidated(const Key& key, bool dropped, Position at) {
    KeyHistory& history = keys_[key];
    require(dropped == (history.current() != nullptr), property,
            "invalidating {} returned {}, but the key was {}", key, dropped,
            dropped ? "not cached" : "cached");
    history.invalidated = at;
    history.drop(at);
  }

  void expired(const Key& key, Clock::time_point now, Position at) {
    KeyHistory& history = keys_[key];
    const CachedSpan* span = history.current();
    require(span != nullptr && ttl_ && span->filled + *ttl_ <= now, property,
            "{} was dropped as expired, but had no entry that old", key);
    history.drop(at);
  }

 private:
  static constexpr const char* property = "linearizable";
  static constexpr Position open = std::numeric_limits<Position>::max();

  /// The span of events that one answer spent in the cache.
  struct CachedSpan {
    std::uint64_t call;
    Clock::time_point filled;
    Position from;
    Position until = open;
  };

  struct KeyHistory {
    std::vector<CachedSpan> spans;
    Position invalidated = 0;

    CachedSpan* current() {
      return !spans.empty() && spans.back().until == open ? &spans.back() : nullptr;
    }
    void drop(Position at) {
      if (CachedSpan* span = current()) span->until = at;
    }
  };

  std::optional<Clock::duration> ttl_;
  std::unordered_map<Key, KeyHistory> keys_;
};

}  // namespace heddle::model::cache
