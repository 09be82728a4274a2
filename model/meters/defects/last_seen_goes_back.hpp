#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class LastSeenGoesBack final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  [[nodiscard]] Second newest(Second /*known*/, Second read) const override { return read; }
};

}  // namespace heddle::model
