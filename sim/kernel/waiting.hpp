// Ways for a task to wait, and for another to wake it.
#pragma once

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Throws `Cancelled` if that is how a step ended. False if it timed out.
inline bool unless_cancelled(Wake wake) {
  if (wake == Wake::cancelled) [[unlikely]]
    throw Cancelled{};
  return wake == Wake::opened;
}

/// A cancellation point.
void sleep_until(Execution& run, Nanos deadline);

/// Sets the wall clock of `clock` ahead, and moves the waits that it times.
void shift_wall_clock(Execution& run, LocalClock& clock, Nanos shift);

/// Holds the current task up for `length`, as a loaded machine would.
void stall(Execution& run, Nanos length);

/// Joins `queue`, and takes a step once it is notified, times out or is cancelled.
Wake wait_in(Execution& run, TaskList& queue, Object& object, Op op, Nanos deadline);

/// Takes a task out of `queue`, chosen by the strategy. Null if there is none.
TaskState* take_any_waiter(Execution& run, TaskList& queue);
/// Takes a task out of `queue` without a choice, for a caller that will take them all.
TaskState* take_last_waiter(Execution& run, TaskList& queue);

/// Replaces the pending step of a waiter that was taken from its queue with another step, which
/// cannot time out or be cancelled.
void notify(Execution& run, TaskState& waiter, Object& object, Op op, Gate& gate);
/// Lets a waiter that was taken from its queue go on.
void notify(Execution& run, TaskState& waiter);
void notify_all(Execution& run, TaskList& queue);

}  // namespace heddle::detail
