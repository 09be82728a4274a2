#pragma once

#include <cstdint>
#include <optional>

#include "runner/fork_runner.hpp"
#include "supervision/debugger.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {

/// The circumstances in which a process makes its runs. Each front door finds them out once.
struct RunMode {
  [[nodiscard]] ProcessLimits limits() const {
    return supervisor != nullptr ? supervisor->heartbeat().limits() : ProcessLimits{};
  }

  SupervisorLink* supervisor = nullptr;
  /// The step at which a run that is for a report stops in the debugger; 0 for none.
  std::uint64_t break_at = 0;
  /// The body is the `main` of a program, so every run needs a process of its own.
  bool whole_program = false;
  /// The user has asked for a process for each run.
  bool forks = false;
};

/// The runner of every front door. It makes a run in this process or in a fork, as the mode and the
/// supervisor ask, and keeps the heartbeat going.
class SupervisedRunner final : public Runner, private StepObserver {
 public:
  SupervisedRunner(Body body, Rules rules, EngineOptions engine, const RunMode& mode);

  RunResult& run(const Request& request) override;
  Rules& rules() override { return in_process_.rules(); }
  /// What makes the runs, here or in a fork.
  InProcessRunner& in_process() { return in_process_; }

 private:
  void on_checkpoint() override;
  [[nodiscard]] bool needs_fork(const Request& request) const;
  RunResult& run_in_fork(const Request& request);
  ForkRunner& forking();

  RunMode mode_;
  Heartbeat* heartbeat_;
  DebuggerStops stops_;
  InProcessRunner in_process_;
  InProcessRunner::Setup add_observer_;
  std::optional<ForkRunner> forking_;
};

}  // namespace heddle::detail
