#pragma once

#include <cstddef>
#include <heddle/require.hpp>
#include <heddle/task_local.hpp>

namespace heddle::model::threads {

/// A thread holds the lock from when its first `lock` returns until its last `unlock` is called.
class ExclusionChecker {
 public:
  void locked() {
    if (++*unmatched_locks_ == 1) ++holders_;
    require(holders_ == 1, "mutual_exclusion", "{} threads hold the lock at once", holders_);
  }

  void unlocking() {
    if (*unmatched_locks_ != 0 && --*unmatched_locks_ == 0) --holders_;
  }

  [[nodiscard]] bool held() const { return holders_ != 0; }

 private:
  TaskLocal<std::size_t> unmatched_locks_;
  std::size_t holders_ = 0;
};

}  // namespace heddle::model::threads
