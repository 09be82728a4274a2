#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class AlertRepeats final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  void prepare_alerts(std::vector<std::string>& silent) const override {
    silent.insert(silent.end(), state.lost.begin(), state.lost.end());
    SilenceWatch::prepare_alerts(silent);
  }
};

}  // namespace heddle::model
