#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class BatchedOffThread final : public Run {
 public:
  using Run::Run;

 private:
  [[nodiscard]] bool batches_events() const override { return true; }
};

}  // namespace heddle::model::workflow
