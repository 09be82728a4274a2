#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class CancelledWaiterEatsWakeup final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  void give_up(Waiters& waiters, Waiters::iterator self) override { waiters.erase(self); }
};

}  // namespace heddle::model
