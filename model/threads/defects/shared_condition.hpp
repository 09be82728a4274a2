#pragma once

#include "threads/buffer.hpp"

namespace heddle::model::threads {

class SharedCondition final : public Buffer {
 public:
  using Buffer::Buffer;

 private:
  // A wake-up that was meant for a consumer can now go to a producer, or the reverse, and be lost.
  ConditionVariable& not_empty() override { return not_full_; }
};

}  // namespace heddle::model::threads
