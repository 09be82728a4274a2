#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class NoRecheckAfterWake final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  void await_room(Lock& lock, Deadline deadline) override {
    if (!closed_ && full()) wait(lock, putters_, deadline);
  }
};

}  // namespace heddle::model
