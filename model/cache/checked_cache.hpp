#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cache/audit.hpp"
#include "cache/memoizer.hpp"
#include "cache/service.hpp"
#include "cache/settings.hpp"

namespace heddle::model::cache {

/// A cache in front of a rate-limited service, with every call recorded and checked.
class CheckedCache {
 public:
  explicit CheckedCache(const Settings& settings)
      : audit_(settings.policy(), settings.calls_per_minute),
        service_(settings.latency, audit_),
        limiter_(settings.make_limiter(settings.calls_per_minute)),
        store_(settings.make_store(settings.policy())),
        counters_(settings.make_counters()),
        memoizer_([this](const Value& key) { return call_service(key); }, *store_, *counters_,
                  audit_) {}

  Answer lookup(const Value& key) { return memoizer_.lookup(key); }
  bool invalidate(const Value& key) { return memoizer_.invalidate(key); }
  void outage() { service_.set_down(true); }
  void restore() { service_.set_down(false); }

  [[nodiscard]] std::uint64_t lookups() const { return audit_.accounting().lookups(); }
  [[nodiscard]] std::uint64_t hits() const { return counters_->hits(); }
  [[nodiscard]] std::uint64_t misses() const { return counters_->misses(); }
  [[nodiscard]] std::uint64_t calls() const { return service_.calls(); }
  [[nodiscard]] std::size_t size() const { return store_->entries().size(); }

  [[nodiscard]] double hit_percent() const {
    return lookups() == 0 ? 0 : 100 * static_cast<double>(hits()) / static_cast<double>(lookups());
  }

  /// The cached keys, least recently used first.
  [[nodiscard]] std::vector<Value> keys() const {
    std::vector<Value> keys;
    for (const auto& entry : store_->entries()) keys.push_back(entry.answer.argument);
    return keys;
  }

  /// Checks the hit and miss counters. Call it from a `Watch`, which reads both at one instant.
  void check_accounting() const { audit_.accounting().check(hits(), misses()); }

 private:
  Answer call_service(const Value& key) {
    return limiter_->run([&] { return service_.call(key); });
  }

  Audit audit_;
  Service service_;
  std::unique_ptr<RateLimiter> limiter_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Counters> counters_;
  Memoizer memoizer_;  ///< Last, so that its sweeper stops before the rest is gone.
};

}  // namespace heddle::model::cache
