#pragma once

#include <cstddef>
#include <string>

#include "kernel/execution.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// Notes what one run of a scenario reaches. It changes nothing about the run.
class CoverageRecorder {
 public:
  /// All three must outlive it.
  CoverageRecorder(Execution& /*run*/, const Scenario& /*scenario*/, void* /*model*/) {}

  /// `point` is an index into the scenario's `points`.
  void reach(std::size_t /*point*/) {}
  void called(const OperationSpec& /*operation*/) {}
  void threw(const OperationSpec& /*operation*/, const std::string& /*error*/) {}
};

}  // namespace heddle::detail
