// Ending a run whose tasks have not all finished.
//
// Tasks are unwound youngest first, since the young use what the old own. Nobody can tell from
// outside whether a task stands in a destructor or a noexcept function, so the exception is thrown
// regardless; if that leads to std::terminate, the handler abandons the rest of the stack.
#pragma once

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Runs on the host: unwinds or abandons every unfinished task, and takes back every stack.
void tear_down(Execution& run);

/// Takes `task` out of the scheduler and the timeline.
void withdraw(Execution& run, TaskState& task);
/// Forgets the step that a withdrawn task was waiting to take, if any.
void drop_pending_step(Execution& run, TaskState& task);

// The rest runs on a task, after the run has ended.

/// Suspends the task until it is its turn to be unwound. It does not return if the task is
/// abandoned instead.
void await_teardown(Execution& run);

/// Takes the task's pending step. That throws `RunEnded`, unless the task is cleaning up already.
Wake step_after_end(Execution& run);

/// Takes the first step of a task that had not started. It has only its closure to destroy.
void start_after_end(Execution& run);

/// Gives up on unwinding the task.
[[noreturn]] void abandon_task(Execution& run);

/// Returns the stack of a killed or abandoned task to the pool.
[[noreturn]] void discard_own_stack(Execution& run);

}  // namespace heddle::detail
