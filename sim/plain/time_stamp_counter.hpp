// Makes `rdtsc` and `rdtscp` read the virtual time. Linux can have them raise SIGSEGV, so while
// they are trapped, a handler of heddle's stands before whatever else handles that signal.
#pragma once

#include <csignal>

namespace heddle::detail::plain {

/// For the calling OS thread. Only one may do so at a time.
void trap_time_stamp_counter();
/// Does nothing if it is not trapped.
void free_time_stamp_counter();

/// The action that SIGSEGV has for all other causes. Null while the counter is not trapped.
struct sigaction* action_behind_trap();

}  // namespace heddle::detail::plain
