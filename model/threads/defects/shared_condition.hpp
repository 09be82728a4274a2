#pragma once

#include "threads/buffer.hpp"

namespace heddle::model::threads {

class SharedCondition final : public Buffer {
 public:
  using Buffer::Buffer;

 private:
  // A wake-up that was meant for the other side can now go to one's own, and die there.
  ConditionVariable& not_empty() override { return not_full_; }
};

}  // namespace heddle::model::threads
