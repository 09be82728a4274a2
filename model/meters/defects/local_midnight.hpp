#pragma once

#include "meters/usage.hpp"

namespace heddle::model {

class LocalMidnight final : public Usage {
 public:
  using Usage::Usage;

 private:
  // Central European summer time.
  [[nodiscard]] std::string day_of(Second time) const override {
    return Usage::day_of(time + std::chrono::hours(2));
  }
};

}  // namespace heddle::model
