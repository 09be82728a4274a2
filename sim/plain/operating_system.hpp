#pragma once

#include <string>

#include "kernel/task.hpp"

namespace heddle::detail::plain {

struct Thread;

/// What the runtime needs of the simulated kernel in plain/os.
class OperatingSystem {
 public:
  /// For a task that is blocked in a system call: "waits in recv for ...".
  [[nodiscard]] virtual std::string describe_wait(const TaskState& task) const = 0;
  /// Call it outside any `Call`. False if a handler that ran lacks `SA_RESTART`.
  virtual bool run_signal_handlers(Thread& self) = 0;
  /// `self` has changed its signal mask, or is ending.
  virtual void on_mask_change(Thread& self) = 0;
  /// When a timer of the program's next sends a signal.
  [[nodiscard]] virtual Nanos next_signal_time() const = 0;
  /// Frees what the run has outside its memory, and makes the pipes and eventfds that are still
  /// open real ones.
  virtual void end_run_of_check() = 0;

 protected:
  ~OperatingSystem() = default;
};

}  // namespace heddle::detail::plain
