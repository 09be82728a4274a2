#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "coverage/gauges.hpp"
#include "kernel/execution.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// A scenario's marks are its system's operations, and then its own points.
inline std::size_t mark_of_point(const Scenario& scenario, std::size_t point) {
  return scenario.system->operations.size() + point;
}

/// Notes what one run of a scenario reaches. It changes nothing about the run.
class CoverageRecorder final : StepObserver {
 public:
  /// All three must outlive it.
  CoverageRecorder(Execution& run, const Scenario& scenario, void* model);
  CoverageRecorder(const CoverageRecorder&) = delete;
  CoverageRecorder& operator=(const CoverageRecorder&) = delete;
  ~CoverageRecorder() { run_.observers.remove(*this); }

  /// `point` is an index into the scenario's `points`.
  void reach(std::size_t point) { mark(mark_of_point(scenario_, point)); }
  void called(const OperationSpec& operation) { mark(mark_of(operation)); }
  void threw(const OperationSpec& operation, const std::string& error);
  /// Reads every observable, if the run measures ranges.
  void measure_all();

 private:
  void before_step(const TaskState& task, Op next) override;
  void add_features();
  void measure_those_due();
  void mark(std::size_t number);
  [[nodiscard]] std::uint32_t mark_of(const OperationSpec& operation) const {
    return static_cast<std::uint32_t>(&operation - scenario_.system->operations.data());
  }

  Execution& run_;
  const Scenario& scenario_;
  void* model_;
  std::vector<bool> marked_;
  std::vector<Gauge> gauges_;
  std::vector<std::uint64_t> due_;  ///< For each gauge, the step at which it is next read.
  /// How many more values it may read for a search that learns, which bounds the cost.
  std::int64_t reads_left_ = 512;
};

}  // namespace heddle::detail
