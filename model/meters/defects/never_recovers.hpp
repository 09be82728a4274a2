#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class NeverRecovers final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  void recover(const std::string& /*meter*/) override {}
};

}  // namespace heddle::model
