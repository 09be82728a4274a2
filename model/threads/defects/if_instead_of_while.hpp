#pragma once

#include "threads/buffer.hpp"

namespace heddle::model::threads {

class IfInsteadOfWhile final : public Buffer {
 public:
  using Buffer::Buffer;

 private:
  void await_room(Guard& lock) override {
    if (full()) not_full_.wait(lock);
  }
};

}  // namespace heddle::model::threads
