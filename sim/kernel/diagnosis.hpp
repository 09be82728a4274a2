// Putting failures into words. Nothing here changes a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/outcome.hpp"

namespace heddle::detail {

/// A failure that is about the state of several tasks, and not about one line.
struct Diagnosis {
  const char* property;
  std::string message;
  std::vector<TaskActivity> culprits;
};

/// "mutex accounts", or "mutex#3" for one that has no name and no variable that can be found.
/// `waiter` is the task that is using it, if that is not the current one.
std::string name_of(const Object& object, const TaskState* waiter = nullptr);

/// What the exception that is being handled says.
std::string describe_current_exception();

/// Whether `waiter` waits for a lock whose holder waits, in the end, for one that `waiter` holds.
bool is_in_lock_cycle(const TaskState& waiter);

/// Whether any tasks wait for each other's locks, counting those that are held for reading.
bool has_lock_cycle(const Execution& run);

Diagnosis diagnose_lock_cycle(const Execution& run, const TaskState& waiter);
Diagnosis diagnose_deadlock(const Execution& run);
Diagnosis diagnose_step_limit(const Execution& run);
/// The task that the body is waiting for in the end, through joins.
const TaskState& awaited_task(const Execution& run);
/// For a run that is known to go round in circles. With `behind_timers`, the awaited task never
/// runs again, and only timers keep the others going.
Diagnosis diagnose_stuck(const Execution& run, bool behind_timers);
/// For a run that has reached a step limit which is no failure.
std::string describe_long_run(const Execution& run);
Diagnosis diagnose_endless_events(const Execution& run);
Diagnosis diagnose_destroyed_in_use(const Execution& run, const Object& object);
/// For a body that has returned. Nothing if every unfinished task is detached.
std::optional<Diagnosis> diagnose_leak(const Execution& run);

}  // namespace heddle::detail
