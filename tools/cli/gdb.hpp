#pragma once

namespace heddle::detail {

/// Replaces this process with gdb, which has heddle's commands and runs the same command line.
/// Throws `InputError` if gdb cannot be started.
[[noreturn]] void restart_in_gdb();

}  // namespace heddle::detail
