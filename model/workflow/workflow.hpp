// The entry point of the workflow engine: a graph, its configuration, and how to run it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <heddle/mutex.hpp>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "workflow/run.hpp"

namespace heddle::model::workflow {

enum class Mode : std::uint8_t { off_thread, lockstep, concurrent };
inline constexpr std::array modes{Mode::off_thread, Mode::lockstep, Mode::concurrent};

inline const char* name_of(Mode mode) {
  constexpr std::array names{"off_thread", "lockstep", "concurrent"};
  return names.at(static_cast<std::size_t>(mode));
}

template <class Variant>
RunHandle make_run(Workflow& workflow, std::size_t id) {
  return RunHandle(new Variant(workflow, id));
}

template <class Variant>
std::unique_ptr<Router> make_router(const Graph& graph) {
  return std::make_unique<Variant>(graph);
}

/// Where a defect swaps a part for its variant.
struct Parts {
  RunHandle (*run)(Workflow&, std::size_t) = make_run<Run>;
  std::unique_ptr<Router> (*router)(const Graph&) = make_router<Router>;
};

struct Config {
  Mode mode = Mode::off_thread;
  /// A run fails if it needs more. The count starts again at each input or response, so that a run
  /// that keeps getting input is not taken for a cycle.
  std::size_t max_supersteps = 100;
  Parts parts{};
};

/// Throws `std::invalid_argument` unless the graph can run in that mode.
inline void validate(const Graph& graph, Mode mode) {
  graph.validate();
  if (mode != Mode::concurrent) return;
  std::string offenders;
  for (const Executor& executor : graph.executors) {
    if (executor.sharing != Sharing::exclusive) continue;
    offenders += (offenders.empty() ? "" : ", ") + executor.name;
  }
  if (offenders.empty()) return;
  throw std::invalid_argument(
      "concurrent mode needs every executor to be shareable or per_run, and these are not: " +
      offenders);
}

/// A graph that is ready to run.
class Workflow {
 public:
  explicit Workflow(Graph graph, const Config& config = {})
      : graph_(std::move(graph)), config_(config) {
    validate(graph_, config_.mode);
  }

  /// A run that waits for its first input. Only `concurrent` allows two to be open.
  RunHandle open() {
    RunHandle run = config_.parts.run(*this, register_run());
    run->launch();
    return run;
  }

  /// Runs to the first halt, and closes the run.
  Outcome run(Value input) {
    const RunHandle handle = open();
    handle->send(std::move(input));
    return handle->collect();
  }

 private:
  friend class Run;

  std::size_t register_run() {
    const std::lock_guard lock(mutex_);
    if (open_runs_ != 0 && config_.mode != Mode::concurrent) {
      throw std::runtime_error("a run is already open: close it, or use concurrent mode");
    }
    ++open_runs_;
    return ++runs_;
  }

  void unregister_run() {
    const std::lock_guard lock(mutex_);
    --open_runs_;
  }

  Graph graph_;
  Config config_;
  Mutex mutex_{"of the workflow"};
  std::size_t open_runs_ = 0;
  std::size_t runs_ = 0;
};

}  // namespace heddle::model::workflow
