#include "supervision/debugger.hpp"

#include <fmt/format.h>

#include "check/settings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {

bool is_being_debugged() {
  constexpr std::uint64_t largest = 1 << 20;
  return read_file("/proc/self/status", largest).find("TracerPid:\t0\n") == std::string::npos;
}

std::uint64_t requested_break_step(std::uint64_t steps_in_trace) {
  const std::string text = environment("HEDDLE_BREAK_AT");
  if (text.empty()) return 0;
  const std::uint64_t step = parse_count(text, "the step to break at", 1);
  if (step > steps_in_trace)
    throw InputError(fmt::format("there is no step {}: the trace has {}", step, steps_in_trace));
  return step;
}

std::uint64_t break_step_for_replay(std::uint64_t steps_in_trace) {
  const std::uint64_t step = requested_break_step(steps_in_trace);
  if (step != 0 && !is_being_debugged())
    throw InputError("HEDDLE_BREAK_AT needs a debugger: start the program with gdb --args");
  return step;
}

}  // namespace heddle::detail
