#pragma once

#include "meters/silence_watch.hpp"

namespace heddle::model {

class UnorderedAlerts final : public SilenceWatch {
 public:
  using SilenceWatch::SilenceWatch;

 private:
  // They stay in the order in which they fell silent.
  void arrange(std::vector<std::string>& /*silent*/) const override {}
};

}  // namespace heddle::model
