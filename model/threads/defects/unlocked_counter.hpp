#pragma once

#include "threads/counter.hpp"

namespace heddle::model::threads {

class UnlockedCounter final : public LockedCounter {
 public:
  // What a guard with no name does: it is gone before the line that it was meant to protect.
  std::int64_t increment() override {
    { const std::lock_guard lock(mutex_); }
    return Counter::increment();  // NOLINT(bugprone-parent-virtual-call): the defect
  }
};

}  // namespace heddle::model::threads
