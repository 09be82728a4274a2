#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class AlertRepeats final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  void arrange(std::vector<std::string>& silent) const override {
    silent.insert(silent.end(), state.lost.begin(), state.lost.end());
    SilenceWatch::arrange(silent);
  }
};

}  // namespace heddle::model
