// Stopping a replay in a debugger.
#pragma once

#include <cstdint>

namespace heddle::detail {

bool is_being_debugged();

/// The step that HEDDLE_BREAK_AT names, or 0. Throws `InputError` if the trace has no such step.
std::uint64_t requested_break_step(std::uint64_t steps_in_trace);

/// The step at which this process is to stop its replay, or 0. Throws `InputError` if the trace has
/// no such step, or no debugger is there to take over.
std::uint64_t break_step_for_replay(std::uint64_t steps_in_trace);

}  // namespace heddle::detail
