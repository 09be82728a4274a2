#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class CancelledGetDropsItem final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  // As if the item had been handed to the waiter when it was woken.
  void give_up(Waiters& waiters, Waiters::iterator self) override {
    if (&waiters == &getters_ && self->woken && !items_.empty()) pop();
    BoundedQueue::give_up(waiters, self);
  }
};

}  // namespace heddle::model
