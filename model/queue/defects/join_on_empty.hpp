#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class JoinOnEmpty final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  [[nodiscard]] bool all_done() const override { return items_.empty(); }
};

}  // namespace heddle::model
