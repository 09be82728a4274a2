#pragma once

#include "meters/alarm.hpp"

namespace heddle::model {

class SmsAt500 final : public Alarm {
 public:
  using Alarm::Alarm;

 private:
  [[nodiscard]] bool excessive(double litres) const override { return litres >= threshold_; }
};

}  // namespace heddle::model
