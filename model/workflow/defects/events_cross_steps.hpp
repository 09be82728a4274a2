#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class EventsCrossSteps final : public Run {
 public:
  using Run::Run;

 private:
  // As if a superstep were complete once its executors had been started.
  void publish(RunEvent event) override {
    if (event.kind == RunEvent::Kind::step_completed) return;
    Run::publish(event);
    if (event.kind == RunEvent::Kind::step_started)
      Run::publish({RunEvent::Kind::step_completed, event.step});
  }
};

}  // namespace heddle::model::workflow
