#pragma once

#include "queue/bounded_queue.hpp"

namespace heddle::model {

class Lifo final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  Item pop() override {
    Item item = std::move(items_.back());
    items_.pop_back();
    return item;
  }
};

}  // namespace heddle::model
