// How `heddle exec` steers a program that was built with heddle-cc.
#pragma once

namespace heddle::detail {

/// Its value is how the user calls heddle. The name also marks such a program's file.
inline constexpr const char* exec_variable = "HEDDLE_EXEC_COMMAND";
/// The folder into which a replay writes the files that recovery found.
inline constexpr const char* files_variable = "HEDDLE_FILES_FLAG";

}  // namespace heddle::detail
