#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "kernel/choice.hpp"

namespace heddle::detail::plain {

/// For each task, how much of its past is known to have happened before.
class VectorClock {
 public:
  explicit VectorClock(std::pmr::memory_resource& memory) : times_(&memory) {}

  std::uint32_t operator[](TaskId task) const { return task < times_.size() ? times_[task] : 0; }
  std::uint32_t tick(TaskId task) {
    if (task >= times_.size()) times_.resize(task + 1);
    return ++times_[task];
  }
  void join(const VectorClock& other) {
    if (other.times_.size() > times_.size()) times_.resize(other.times_.size());
    for (std::size_t task = 0; task < other.times_.size(); ++task)
      times_[task] = std::max(times_[task], other.times_[task]);
  }
  void clear() { times_.clear(); }

 private:
  std::pmr::vector<std::uint32_t> times_;
};

}  // namespace heddle::detail::plain
