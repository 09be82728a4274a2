#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class UnorderedAlerts final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  // The meters stay in the order in which they fell silent.
  void prepare_alerts(std::vector<std::string>& /*silent*/) const override {}
};

}  // namespace heddle::model
