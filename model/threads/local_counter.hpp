#pragma once

#include <cstdint>
#include <heddle/task.hpp>
#include <heddle/task_local.hpp>

namespace heddle::model::threads {

/// A count for each thread. Nothing is shared, so it needs no lock.
class LocalCounter {
 public:
  virtual ~LocalCounter() = default;

  /// Returns the caller's new count.
  std::int64_t increment() {
    const std::int64_t next = slot() + 1;
    yield();  // The gap that costs a shared counter its updates must be harmless here.
    slot() = next;
    return next;
  }

 protected:
  virtual std::int64_t& slot() { return *counts_; }

 private:
  TaskLocal<std::int64_t> counts_;
};

}  // namespace heddle::model::threads
