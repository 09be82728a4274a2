#pragma once

#include <cstdint>
#include <heddle/atomic.hpp>
#include <heddle/mutex.hpp>
#include <mutex>

namespace heddle::model::threads {

/// `count += 1` with no protection, which loses updates when threads share it.
class Counter {
 public:
  virtual ~Counter() = default;

  /// Returns the new count.
  virtual std::int64_t increment() {
    const std::int64_t next = count_.load() + 1;
    count_.store(next);
    return next;
  }

  [[nodiscard]] std::int64_t count() const { return count_.load(); }

 protected:
  // An atomic even here, because the scheduler cannot come between two accesses to a plain integer.
  Atomic<std::int64_t> count_{0, "count"};
};

class LockedCounter : public Counter {
 public:
  std::int64_t increment() override {
    const std::lock_guard lock(mutex_);
    return Counter::increment();
  }

 protected:
  Mutex mutex_{"of the counter"};
};

class AtomicCounter final : public Counter {
 public:
  std::int64_t increment() override { return ++count_; }
};

}  // namespace heddle::model::threads
