#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class EventsCrossSteps final : public Run {
 public:
  using Run::Run;

 private:
  // As if the first executor to complete were the only one.
  void publish(RunEvent event) override {
    if (event.kind != RunEvent::Kind::step_completed) Run::publish(event);
    const bool ends =
        event.kind == RunEvent::Kind::completed || event.kind == RunEvent::Kind::step_completed;
    if (ends && std::exchange(reported_, event.step) != event.step) {
      Run::publish({RunEvent::Kind::step_completed, event.step});
    }
  }

  std::size_t reported_ = 0;
};

}  // namespace heddle::model::workflow
