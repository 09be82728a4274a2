#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class IdleWithPendingRequest final : public Run {
 public:
  using Run::Run;

 private:
  [[nodiscard]] Status idle_status() const override { return Status::idle; }
};

}  // namespace heddle::model::workflow
