#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class NoWatermark final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  [[nodiscard]] Second watermark(Second now) const override { return now; }
};

}  // namespace heddle::model
