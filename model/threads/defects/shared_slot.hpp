#pragma once

#include "threads/local_counter.hpp"

namespace heddle::model::threads {

class SharedSlot final : public LocalCounter {
  std::int64_t& slot() override { return count_; }

  std::int64_t count_ = 0;
};

}  // namespace heddle::model::threads
