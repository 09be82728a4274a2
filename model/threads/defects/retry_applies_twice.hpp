#pragma once

#include "threads/payments.hpp"

namespace heddle::model::threads {

class RetryAppliesTwice final : public Payments {
 public:
  // A later retry is still recognised. One that overlaps the first attempt is not.
  Receipt pay(const std::string& key, std::int64_t amount) override {
    {
      const std::lock_guard lock(mutex_);
      if (const auto earlier = look_up(key, amount)) return *earlier;
    }
    const std::lock_guard lock(mutex_);
    return charge(key, amount);
  }
};

}  // namespace heddle::model::threads
