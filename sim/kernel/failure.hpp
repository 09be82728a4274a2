// Ending a run with a verdict. Only the first verdict of a run counts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/diagnosis.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

/// Ends the run as failed. The caller goes on, and must not take another step.
void record_failure(Execution& run, const Diagnosis& diagnosis);
/// The same, at the current task's line. False if the failure does not count.
bool record_failure_here(Execution& run, std::string_view property, std::string message);

/// Fails the run at the current task's line, and unwinds that task with `RunEnded`.
[[noreturn]] void fail(Execution& run, std::string_view property, std::string message);
/// Fails the run over what several tasks have done, and unwinds the current one with `RunEnded`.
[[noreturn]] void fail(Execution& run, std::string_view property, std::string message,
                       std::vector<TaskActivity> culprits);
/// Fails the run for a caller that must not throw. It returns when the task is being torn down.
void fail_without_throwing(Execution& run, std::string_view property, std::string message);
/// Fails the run with the exception that is being handled, which `thrower` threw. It does not
/// throw.
void fail_with_current_exception(Execution& run, std::string_view thrower);
/// Ends the run with another ending than a failure. It returns when the task is being torn down.
void end_without_failure(Execution& run, Ending ending, std::string message = {});
/// The power has failed. It returns when the task is being torn down.
void end_boot(Execution& run, Remains remains);

/// Ends the run if the exception that is being handled is a test framework's verdict.
void translate_exception(Execution& run);

/// Records a deadlock if `waiter` is in a cycle of tasks that wait for each other's locks. That is
/// looked for as soon as a task blocks, because other tasks may keep the run going for ever.
void fail_on_lock_cycle(Execution& run, const TaskState& waiter);

/// Fails the run from a task that can be neither unwound nor resumed.
[[noreturn]] void crash(Execution& run, std::string_view property, std::string message);
[[noreturn]] void crash_by_stack_overflow(Execution& run);
/// The current task has called `std::terminate`.
[[noreturn]] void fail_on_terminate(Execution& run);

}  // namespace heddle::detail
