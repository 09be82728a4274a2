// Stopping a replay in a debugger. tools/gdb/heddle_gdb.py is the other side.
#pragma once

#include <cstdint>

#include "kernel/step_observer.hpp"

namespace heddle::detail {

bool is_being_debugged();

/// The step that HEDDLE_BREAK_AT names, or 0. Throws `InputError` if the trace has no such step.
std::uint64_t requested_break_step(std::uint64_t steps_in_trace);

/// The step at which this process is to stop its replay, or 0. Throws `InputError` if the trace has
/// no such step, or no debugger is there to take over.
std::uint64_t break_step_for_replay(std::uint64_t steps_in_trace);

/// Traps at the step that the debugger wants, and tells it of the run's tasks.
class DebuggerStops final : public StepObserver {
 public:
  /// Call it before a run that this process makes itself, and whose last step is `last_here`.
  void aim(std::uint64_t step, std::uint64_t last_here);

 private:
  void on_step(const TaskState& task) override;
  void before_step(const TaskState& task, Op next) override;
  void on_finish(const TaskState& task) override;
  void on_idle() override;
  void end_step();

  std::uint64_t last_here_ = 0;
};

}  // namespace heddle::detail
