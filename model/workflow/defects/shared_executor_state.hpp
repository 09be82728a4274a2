#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class SharedExecutorState final : public Run {
 public:
  using Run::Run;

 private:
  Handler& handler_of(std::size_t executor) override { return graph_.executors[executor].handler; }
};

}  // namespace heddle::model::workflow
