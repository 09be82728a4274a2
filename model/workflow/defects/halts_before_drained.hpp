#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class HaltsBeforeDrained final : public Run {
 public:
  using Run::Run;

 private:
  // As if the consumer looked at a "failed" flag before it looked at the channel.
  void publish(RunEvent event) override {
    if (event.status == Status::failed) return channel_.push_front(std::move(event));
    Run::publish(std::move(event));
  }
};

}  // namespace heddle::model::workflow
