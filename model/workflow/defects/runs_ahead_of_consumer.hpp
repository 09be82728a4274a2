#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class RunsAheadOfConsumer final : public Run {
 public:
  using Run::Run;

 private:
  [[nodiscard]] bool consumer_caught_up() const override { return channel_.size() <= 1; }
};

}  // namespace heddle::model::workflow
