#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class LostAt3600 final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  [[nodiscard]] bool too_long(std::chrono::seconds silent) const override {
    return silent >= silence_;
  }
};

}  // namespace heddle::model
