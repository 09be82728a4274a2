#pragma once

#include <functional>
#include <string>

#include "kernel/local_clock.hpp"
#include "kernel/outcome.hpp"
#include "kernel/task.hpp"
#include "kernel/virtual_machine.hpp"

namespace heddle::detail {

/// Makes tasks look like the threads of the C library. An engine that is given one runs plain
/// threads: each task has its own thread-local variables, and none is unwound when a run ends.
class ThreadRuntime {
 public:
  virtual ~ThreadRuntime() = default;

  /// Where the stacks of tasks should lie, so that their addresses repeat.
  [[nodiscard]] virtual std::byte* place_for_stacks() const = 0;

  virtual void begin_run(Execution& run) = 0;
  virtual void end_run() = 0;

  /// Gives a new task its thread-local block. `parent` is null for the body.
  virtual void on_spawn(TaskState& task, const TaskState* parent) = 0;
  /// Runs on a task before its body.
  virtual void on_start() = 0;
  /// Runs on a task after its body.
  virtual void on_exit() = 0;
  /// The current task begins or ends the call of a watch or an observable.
  virtual void on_watch(bool begins) = 0;
  /// Calls `work` with the real C library, and with no accesses checked.
  virtual void call_unobserved(const std::function<void()>& work) = 0;
  /// The C library then allocates from the program, even for `call_unobserved`.
  [[nodiscard]] virtual bool program_has_own_malloc() const = 0;
  /// The current task has entered or left a generator.
  virtual void on_generator() = 0;
  /// From now on, the current task tells the run's `FeatureLog` of its accesses, while that wants
  /// them.
  virtual void tell_accesses() = 0;
  /// Called between steps, every `steps_per_checkpoint` of them.
  virtual void on_checkpoint() = 0;
  /// Called on the current task before each step, while `Execution::has_signals`. It may take
  /// steps.
  virtual void before_step() = 0;
  /// The current task has got a signal that ends the run, and heddle's handler is about to work.
  virtual void on_fatal_signal() = 0;
  /// Called at each checkpoint of a run whose step limit is no failure. It records a failure if
  /// the run can be shown to go round in circles.
  virtual void fail_if_stuck() = 0;
  /// More words for what a blocked task waits for; "" if there are none. For a system call,
  /// all the words.
  [[nodiscard]] virtual std::string describe_wait(const TaskState& task) const = 0;

  virtual VirtualMachine& add_machine(const MachineSettings& settings) = 0;
  /// Moves the waits that the wall clock of `clock` times, since that has been set ahead by
  /// `shift`.
  virtual void on_wall_clock_shift(const LocalClock& clock, Nanos shift) = 0;

  /// Called in a forked process, before its run or within it.
  virtual void after_fork() = 0;
  /// Takes over what a forked run has looked up, so that later ones need not.
  virtual void learn_from(const Rules& rules, const Outcome& outcome) = 0;
};

}  // namespace heddle::detail
