// The doors to the simulated kernel. Use them on a simulated thread and outside any `Call`, since
// signal handlers and cancellation run the program's code.
#pragma once

#include "plain/os/call_table.hpp"

namespace heddle::detail::plain::os {

/// How the program has made a call.
struct Entrance {
  const char* name = nullptr;  ///< For the story; null for that of the system call.
  std::uintptr_t caller = 0;   ///< The instrumented code that its accesses count for.
  bool is_within_library = false;
  bool names_simulated_thread = false;
  bool is_from_loader = false;
};

/// Gives what Linux would, or `pass_on`.
long simulate(long number, const Registers& arguments, Entrance entrance);

/// Lets the power fail, if the run has a recovery. Call it within a `Call`.
void on_program_exit(Thread& self);

/// Keeps the descriptors in step with a call that Linux has carried out, and gives its result.
long after_real_call(long number, const Registers& arguments, long result);

/// Lets other threads run until a real descriptor can be read. Gives 0 or an error.
long await_real_input(const char* name, int descriptor);

/// Whether a thread may be holding a lock of the C library while it waits.
bool is_any_call_within_library();

}  // namespace heddle::detail::plain::os
