#pragma once

#include <memory>
#include <string>

#include "kernel/task_state.hpp"

namespace heddle::detail {

class Kernel;

/// What the runtime for plain threads must hear from the kernel.
class Extension {
 public:
  virtual ~Extension() = default;

  virtual void begin_run() = 0;
  virtual void end_run() = 0;
  /// `parent` is null for the body. This gives the task its thread-local block.
  virtual void on_spawn(TaskState& task, const TaskState* parent) = 0;
  /// These three run on the task.
  virtual void on_start() = 0;
  virtual void on_exit() = 0;
  virtual void before_step() = 0;
  /// The current task has taken a step on `object`, or otherwise used it.
  virtual void on_use(const Object& object, Op op) = 0;
  /// A watch or an observable begins or ends.
  virtual void on_observe(bool begins) = 0;
  /// `Kernel::holding` has changed.
  virtual void on_hold() = 0;
  /// What more there is to say about a blocked task; "" if nothing.
  virtual std::string remark_on(const TaskState& task) = 0;
};

/// Defined only in a program that links the runtime for plain threads.
[[gnu::weak]] std::unique_ptr<Extension> make_extension(Kernel& kernel);

}  // namespace heddle::detail
