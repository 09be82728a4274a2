#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <heddle/clock.hpp>
#include <heddle/require.hpp>

namespace heddle::model::cache {

/// Checks `rate_limit`. Of any `limit` + 1 calls in a row, the first and last arrive a minute or
/// more apart.
class RateChecker {
 public:
  explicit RateChecker(std::size_t limit) : limit_(limit) {}

  void called(Clock::time_point now) {
    latest_.push_back(now);
    if (latest_.size() <= limit_) return;
    const Clock::duration span = now - latest_.front();
    latest_.pop_front();
    require(span >= std::chrono::minutes(1), "rate_limit",
            "the service got {} calls in {}s, but allows {} a minute", limit_ + 1,
            std::chrono::duration<double>(span).count(), limit_);
  }

 private:
  std::size_t limit_;
  std::deque<Clock::time_point> latest_;
};

}  // namespace heddle::model::cache
