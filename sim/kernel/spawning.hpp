// How tasks start and end while a run lasts.
#pragma once

#include <string_view>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Adds a task to `process`. Spawning is no step, but starting is the new task's first. Without
/// `own_stack`, it gets one from the pool.
TaskState& spawn_task(Execution& run, std::string_view name, const Closure& closure,
                      Process& process, Stack own_stack = {});
/// Adds a task to the process of the current one.
TaskState& spawn_task(Execution& run, std::string_view name, const Closure& closure);

/// Stops every task of `process` where it stands. No destructor runs, the locks that the tasks hold
/// stay held, and their stacks stay readable until the run ends. Those who wait to join them go on.
/// If the running task belongs to the process, this does not return.
void kill_process(Execution& run, Process& process);

/// While it is paused, the tasks of `process` take no steps. Their deadlines still come.
void pause_process(Execution& run, Process& process, bool paused);

/// Lets those go on who wait to join `task`, which takes no more steps.
void mark_finished(Execution& run, TaskState& task);

}  // namespace heddle::detail
