#pragma once

#include <heddle/cleanup.hpp>
#include <heddle/task.hpp>
#include <string>
#include <vector>

#include "meters/plant.hpp"
#include "queue/checked_queue.hpp"
#include "workflow/checked_workflow.hpp"

namespace heddle::model {

struct PipelineSettings {
  std::size_t capacity = 2;
  int consumers = 2;
  std::chrono::seconds work{30};
  std::chrono::seconds tick_every{600};
  // The settings of the three parts, through which a defect replaces a piece of one.
  QueueSettings queue{};
  MeterSettings meters{};
  workflow::Config alerts{};
};

/// Three systems in a row. Meters put readings in a bounded queue, consumers hand them to the plant
/// and acknowledge them, a ticker drives the watch, and each alert runs through a workflow.
class Pipeline {
 public:
  explicit Pipeline(const PipelineSettings& settings);

  void reading(const std::string& meter, double litres);
  /// Waits until every reading is acknowledged, then cancels the consumers and the ticker.
  void shutdown();

  [[nodiscard]] const CheckedQueue& queue() const { return queue_; }
  [[nodiscard]] const Plant& plant() const { return plant_; }
  [[nodiscard]] const std::vector<Value>& tickets() const { return tickets_; }

 private:
  void consume();
  void drive_watch();
  void start(const std::string& name, void (Pipeline::*work)());

  PipelineSettings settings_;
  CheckedQueue queue_;
  Plant plant_;
  workflow::CheckedWorkflow workflow_;
  std::vector<Value> tickets_;
  CleanupChecker cleanup_;
  TaskGroup tasks_;
};

}  // namespace heddle::model
