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
    const Retry retry = next_chance();
    if (!retry) ++held_;
    return retry;
  }

  Retry next_chance() {
    const Clock::time_point now = Clock::now();
    while (!due_back_.empty() && due_back_.front() <= now) due_back_.pop_front();
    if (held_ + due_back_.size() < permits_) return std::nullopt;
    // A permit that is still held cannot be back within the window.
    return due_back_.empty() ? now + window : due_back_.front();
  }

  Mutex mutex_{"of the rate limiter"};
  std::size_t held_ = 0;

 private:
  static constexpr std::chrono::minutes window{1};

  void release() {
    const Lock lock(mutex_);
    due_back_.push_back(Clock::now() + window);
    --held_;
  }

  std::size_t permits_;
  std::deque<Clock::time_point> due_back_;
};

}  // namespace heddle::model::cache
