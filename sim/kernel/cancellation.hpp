#pragma once

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Whether `Cancelled` could be thrown in `task`, which must be the current one, just now.
bool may_be_cancelled(const Execution& run, const TaskState& task);

/// Asks `target` to stop at its next cancellation point, or at the one where it is waiting.
void request_cancellation(Execution& run, TaskState& target);

/// True once, if the current task is to be cancelled here.
bool take_cancellation(Execution& run);

}  // namespace heddle::detail
