// Talking to the command that started this process, and watches over it.
#pragma once

#include <cstdint>
#include <string>

namespace heddle::detail {

/// Holds two file descriptors: a socket, and the memory of the `Lifeline`.
inline constexpr const char* supervisor_variable = "HEDDLE_SUPERVISOR";

/// The first call takes up the lifeline.
bool is_supervised();

void tell_supervisor(const std::string& line);
/// Waits for a line. The process ends if the command has gone.
std::string hear_supervisor();
/// Ends the process, without the handlers and destructors of the program under test.
[[noreturn]] void leave();

bool is_being_debugged();
/// The step that HEDDLE_BREAK_AT names, or 0. Throws `InputError` if the trace has no such step.
std::uint64_t require_step(std::uint64_t steps_in_trace);
/// Makes a replay stop there. Throws `InputError`.
void arm_breakpoint(std::uint64_t steps_in_trace);

}  // namespace heddle::detail
