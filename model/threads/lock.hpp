#pragma once

#include <cstddef>
#include <heddle/atomic.hpp>
#include <heddle/task_local.hpp>
#include <stdexcept>

namespace heddle::model::threads {

/// A lock made of one flag. The holder of a re-entrant one may take it again, and must release it
/// as often. The holder of a plain one waits for itself.
class Lock {
 public:
  explicit Lock(bool reentrant) : reentrant_(reentrant) {}
  virtual ~Lock() = default;

  void lock() {
    if (!may_reenter()) acquire();
    ++*depth_;
  }

  void unlock() {
    if (*depth_ == 0) throw std::runtime_error("the lock is not held by this thread");
    if (--*depth_ != 0) return;
    taken_.store(false);
    taken_.notify_one();
  }

 protected:
  [[nodiscard]] virtual bool may_reenter() const { return reentrant_ && *depth_ != 0; }

  virtual void acquire() {
    while (taken_.exchange(true)) taken_.wait(true);
  }

  Atomic<bool> taken_{false, "lock_taken"};

 private:
  bool reentrant_;
  TaskLocal<std::size_t> depth_;
};

}  // namespace heddle::model::threads
