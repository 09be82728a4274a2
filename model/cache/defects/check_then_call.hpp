#pragma once

#include "cache/rate_limiter.hpp"

namespace heddle::model::cache {

class CheckThenCall final : public RateLimiter {
 public:
  using RateLimiter::RateLimiter;

 private:
  // Each half is locked, but two callers can both see the last permit.
  Retry try_acquire() override {
    {
      const Lock lock(mutex_);
      if (const Retry retry = retry_time()) return retry;
    }
    const Lock lock(mutex_);
    ++held_;
    return std::nullopt;
  }
};

}  // namespace heddle::model::cache
