// How `heddle exec` steers a program that was built with heddle-cc, beside the usual variables.
#pragma once

namespace heddle::detail {

/// Its value is how the user calls heddle. The name also marks such a program's file.
inline constexpr const char* exec_variable = "HEDDLE_EXEC_COMMAND";
/// Unlike HEDDLE_OUT, this may be empty, for no folder.
inline constexpr const char* out_variable = "HEDDLE_EXEC_OUT";
/// In nanoseconds.
inline constexpr const char* max_stall_variable = "HEDDLE_EXEC_MAX_STALL";

}  // namespace heddle::detail
