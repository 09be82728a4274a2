#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class EventsInFinishOrder final : public Run {
 public:
  using Run::Run;

 private:
  [[nodiscard]] bool batches_events() const override { return false; }
};

}  // namespace heddle::model::workflow
