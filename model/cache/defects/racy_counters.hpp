#pragma once

#include "cache/counters.hpp"

namespace heddle::model::cache {

class RacyCounters final : public Counters {
 private:
  void increment(Counter& counter) override { counter.store(counter.load() + 1); }
};

}  // namespace heddle::model::cache
