// What happens when no task is runnable.
#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>

namespace heddle::detail {

/// Has the last word whenever every task is blocked, before time moves on or a deadlock is
/// reported.
class IdleHandler {
 public:
  /// It may wake a task or end the run, but takes no step.
  virtual void on_all_blocked() = 0;

 protected:
  ~IdleHandler() = default;
};

struct IdleState {
  TaskList settling{};               ///< The tasks that wait in `heddle::settle`.
  std::uint32_t stalled = 0;         ///< How many tasks are in a stall: slow, but not blocked.
  std::int32_t paused = 0;           ///< How many processes are.
  std::uint64_t last_time_step = 0;  ///< The step count when time last moved.
  std::uint64_t events_run = 0;
  Nanos busy_time = 0;  ///< How much time has passed while some task was spinning or at work.
  IdleHandler* handler = nullptr;
};

/// Tries in turn, until a task is runnable: releasing spinners, releasing a task that waits to
/// settle, the idle handler, and moving time on. False if the run has ended instead, as it does in
/// a deadlock.
bool make_a_task_runnable(Execution& run);

/// Moves the time on, to the next deadline at most, and wakes the tasks whose deadline that is.
void advance_time(Execution& run, Nanos time);

/// Whether anything could still happen if the current task blocked for good.
bool others_can_go_on(const Execution& run);

}  // namespace heddle::detail
