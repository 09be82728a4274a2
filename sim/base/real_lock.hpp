#pragma once

#include <sched.h>

#include <atomic>
#include <mutex>

namespace heddle::detail {

/// Excludes other OS threads, even inside a run in which `std::mutex` is simulated. No step may
/// be taken while it is held.
class RealLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace heddle::detail
