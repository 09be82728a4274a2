#pragma once

#include <cstdint>
#include <heddle/atomic.hpp>

namespace heddle::model::cache {

/// Hits and misses, kept outside the cache's lock.
class Counters {
 public:
  virtual ~Counters() = default;

  void count(bool hit) { increment(hit ? hits_ : misses_); }

  [[nodiscard]] std::uint64_t hits() const { return hits_.load(); }
  [[nodiscard]] std::uint64_t misses() const { return misses_.load(); }

 protected:
  using Counter = Atomic<std::uint64_t>;
  virtual void increment(Counter& counter) { counter.fetch_add(1); }

 private:
  Counter hits_{0, "hits"};
  Counter misses_{0, "misses"};
};

}  // namespace heddle::model::cache
