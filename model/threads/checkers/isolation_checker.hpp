#pragma once

#include <cstddef>
#include <cstdint>
#include <heddle/require.hpp>
#include <heddle/task_local.hpp>
#include <optional>
#include <vector>

namespace heddle::model::threads {

/// A thread's nth increment of its own counter returns n, whatever the others do.
class IsolationChecker {
 public:
  void returned(std::int64_t count) {
    if (!*thread_) {
      *thread_ = calls_.size();
      calls_.push_back(0);
    }
    const std::int64_t calls = ++calls_[**thread_];
    require(count == calls, "thread_local_isolation",
            "a thread's own count is {} after its increment number {}", count, calls);
  }

  /// How often each thread has incremented, in the order of their first calls.
  [[nodiscard]] const std::vector<std::int64_t>& calls() const { return calls_; }

 private:
  TaskLocal<std::optional<std::size_t>> thread_;
  std::vector<std::int64_t> calls_;
};

}  // namespace heddle::model::threads
