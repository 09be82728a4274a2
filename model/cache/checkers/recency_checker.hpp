#pragma once

#include <cstdint>
#include <heddle/require.hpp>
#include <map>
#include <unordered_map>
#include <utility>

#include "cache/store.hpp"

namespace heddle::model::cache {

/// Checks `capacity` and `lru_order`. It numbers each use, where the cache moves list nodes.
class RecencyChecker {
 public:
  explicit RecencyChecker(std::size_t capacity) : capacity_(capacity) {}

  void used(const Key& key) {
    const auto found = stamps_.find(key);
    if (found == stamps_.end()) return;
    auto node = by_stamp_.extract(found->second);
    node.key() = found->second = ++uses_;
    by_stamp_.insert(by_stamp_.end(), std::move(node));
  }

  void dropped(const Key& key) {
    if (const auto node = stamps_.extract(key)) by_stamp_.erase(node.mapped());
  }

  void filled(const Key& key, const Fill& fill) {
    if (fill.stored && stamps_.emplace(key, ++uses_).second) by_stamp_.emplace(uses_, key);
    if (fill.evicted) evicted(*fill.evicted);
    require(fill.entries <= capacity_, "capacity", "the cache holds {} entries, but its size is {}",
            fill.entries, capacity_);
    require(fill.entries == stamps_.size(), "capacity",
            "after a fill of {}, the cache holds {} entries where one for each key makes {}", key,
            fill.entries, stamps_.size());
    // This shows a wrong order long before a large cache first evicts, so the failure is short.
    if (fill.next_victim && !by_stamp_.empty()) {
      require(*fill.next_victim == least_recent(), "lru_order",
              "{} is next to be evicted, but {} has gone unused for longer", *fill.next_victim,
              least_recent());
    }
  }

 private:
  [[nodiscard]] const Key& least_recent() const { return by_stamp_.begin()->second; }

  void evicted(const Key& victim) {
    if (stamps_.size() > capacity_) {
      require(victim == least_recent(), "lru_order",
              "{} was evicted, but {} had gone unused for longer", victim, least_recent());
    } else {
      require(false, "lru_order", "{} was evicted, though there was room", victim);
    }
    dropped(victim);
  }

  std::size_t capacity_;
  std::uint64_t uses_ = 0;
  std::unordered_map<Key, std::uint64_t> stamps_;
  std::map<std::uint64_t, Key> by_stamp_;
};

}  // namespace heddle::model::cache
