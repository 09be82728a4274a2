// How `heddle exec` steers a program that was built with heddle-cc.
#pragma once

namespace heddle::detail {

/// Its value is how the user calls heddle. The name also marks such a program's file.
inline constexpr const char* exec_variable = "HEDDLE_EXEC_COMMAND";
/// The folder into which a replay writes the files that recovery found.
inline constexpr const char* files_variable = "HEDDLE_FILES_FLAG";
/// One of `framework_names`, for a program that is a test suite.
inline constexpr const char* framework_variable = "HEDDLE_FRAMEWORK";
/// The name of the one test that the program runs, under `heddle test`.
inline constexpr const char* test_variable = "HEDDLE_TEST_NAME";
/// If it is set, each run is forked.
inline constexpr const char* no_restore_variable = "HEDDLE_NO_RESTORE";

}  // namespace heddle::detail
