#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class UnlockedLookup final : public Store {
 public:
  using Store::Store;

  // Checking again under the lock looks safe, but the node may have been reused for another key.
  Probe probe(const Key& key, Clock::time_point now) override {
    Entry* entry = table_.find(key);
    const Lock lock(mutex_);
    if (entry == nullptr || !entry->in_use) entry = table_.find(key);
    return resolve(key, entry, now);
  }
};

}  // namespace heddle::model::cache
