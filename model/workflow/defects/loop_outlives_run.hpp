#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class LoopOutlivesRun final : public Run {
 public:
  using Run::Run;

 private:
  void stop() override {}
};

}  // namespace heddle::model::workflow
