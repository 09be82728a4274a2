#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <heddle/mutex.hpp>
#include <heddle/on_exit.hpp>
#include <mutex>
#include <optional>

namespace heddle::model::cache {

/// Keeps callers within a number of calls in any minute. A permit comes back a minute after its
/// call has ended, not after it was granted: a caller may be held up in between, and the service
/// counts the call when it arrives.
class RateLimiter {
 public:
  explicit RateLimiter(std::size_t per_minute) : permits_(per_minute) {}
  virtual ~RateLimiter() = default;

  /// Waits for a permit and returns `call()`. A caller who is cancelled while waiting uses none.
  template <class Call>
  auto run(Call call) {
    while (const Retry retry = try_acquire()) sleep_until(*retry);
    const OnExit give_back([this] { release(); });
    return call();
  }

 protected:
  using Lock = std::lock_guard<Mutex>;
  /// When to ask again, or nothing if a permit is free.
  using Retry = std::optional<Clock::time_point>;

  virtual Retry try_acquire() {
    const Lock lock(mutex_);
    const Retry retry = retry_time();
    if (!retry) ++held_;
    return retry;
  }

  Retry retry_time() {
    const Clock::time_point now = Clock::now();
    while (!return_times_.empty() && return_times_.front() <= now) return_times_.pop_front();
    if (held_ + return_times_.size() < permits_) return std::nullopt;
    // A permit that is still held cannot be back within the window.
    return return_times_.empty() ? now + window : return_times_.front();
  }

  Mutex mutex_{"of the rate limiter"};
  std::size_t held_ = 0;

 private:
  static constexpr std::chrono::minutes window{1};

  void release() {
    const Lock lock(mutex_);
    return_times_.push_back(Clock::now() + window);
    --held_;
  }

  std::size_t permits_;
  std::deque<Clock::time_point> return_times_;
};

}  // namespace heddle::model::cache
