#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class CapacityOffByOne final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  [[nodiscard]] bool full() const override { return capacity_ != 0 && items_.size() > capacity_; }
};

}  // namespace heddle::model
