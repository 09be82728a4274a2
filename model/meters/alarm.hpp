#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "meters/message.hpp"

namespace heddle::model {

/// Sends an SMS for a reading above the threshold.
class Alarm {
 public:
  explicit Alarm(double threshold) : threshold_(threshold) {}
  virtual ~Alarm() = default;

  void on_reading(const Reading& reading) {
    if (!excessive(reading.litres)) return;
    if (!gateway_up) throw std::runtime_error("sms gateway down");
    meters_.push_back(reading.meter);
    texts_.push_back(fmt::format("{} used {} litres", reading.meter, reading.litres));
  }

  [[nodiscard]] const std::vector<std::string>& meters() const { return meters_; }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

  bool gateway_up = true;

 protected:
  [[nodiscard]] virtual bool excessive(double litres) const { return litres > threshold_; }

  double threshold_;

 private:
  std::vector<std::string> meters_;
  std::vector<std::string> texts_;
};

}  // namespace heddle::model
