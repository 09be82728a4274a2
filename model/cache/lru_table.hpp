#pragma once

#include <heddle/clock.hpp>
#include <list>
#include <unordered_map>

#include "cache/answer.hpp"
#include "cache/key.hpp"

namespace heddle::model::cache {

/// Entries by key, by last use and by age. Every change is O(1). It has no lock and no bound.
class LruTable {
 public:
  struct Entry {
    Key key;
    Answer answer;
    Clock::time_point filled;
    bool in_use = false;
    std::list<Entry>::iterator by_use;
    std::list<Entry*>::iterator by_age;
  };

  [[nodiscard]] Entry* find(const Key& key) {
    const auto found = index_.find(key);
    return found == index_.end() ? nullptr : found->second;
  }

  void insert(const Key& key, const Answer& answer, Clock::time_point now) {
    if (spare_.empty()) spare_.emplace_back();
    const auto node = spare_.begin();
    by_use_.splice(by_use_.end(), spare_, node);
    *node = {key, answer, now, true, node, by_age_.insert(by_age_.end(), &*node)};
    index_[key] = &*node;
  }

  void promote(Entry& entry) { by_use_.splice(by_use_.end(), by_use_, entry.by_use); }

  /// Returns the entry's key. As in Python, its node is kept for the next insertion.
  Key erase(Entry& entry) {
    index_.erase(entry.key);
    by_age_.erase(entry.by_age);
    spare_.splice(spare_.begin(), by_use_, entry.by_use);
    entry.in_use = false;
    return entry.key;
  }

  [[nodiscard]] Entry& least_recent() { return by_use_.front(); }
  [[nodiscard]] Entry* oldest() { return by_age_.empty() ? nullptr : by_age_.front(); }
  [[nodiscard]] std::size_t key_count() const { return index_.size(); }
  /// All entries, least recently used first.
  [[nodiscard]] const std::list<Entry>& entries() const { return by_use_; }

 private:
  std::unordered_map<Key, Entry*> index_;
  std::list<Entry> by_use_;
  std::list<Entry*> by_age_;
  std::list<Entry> spare_;
};

}  // namespace heddle::model::cache
