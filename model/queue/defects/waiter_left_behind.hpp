#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class WaiterLeftBehind final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  void give_up(Waiters& waiters, Waiters::iterator self) override {
    if (self->woken) BoundedQueue::give_up(waiters, self);
  }
};

}  // namespace heddle::model
