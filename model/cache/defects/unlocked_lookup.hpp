#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class UnlockedLookup final : public Store {
 public:
  using Store::Store;

  // The second look seems to make this safe, but a node that is in use may be another key's by now.
  Probe probe(const Key& key, Clock::time_point now) override {
    Entry* entry = table_.find(key);
    const Lock lock(mutex_);
    if (entry == nullptr || !entry->in_use) entry = table_.find(key);
    return resolve(key, entry, now);
  }
};

}  // namespace heddle::model::cache
