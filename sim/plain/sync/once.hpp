// Initialising once.
//
// Entering takes no step unless another thread is inside. A static is initialised only in the first
// run of a process, and that run must take the same steps as the rest.
#pragma once

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// Returns once no other thread is initialising what `guard` stands for.
void await_initialisation(Thread& self, const void* guard);
/// Call it after that, if the work is still to be done.
void begin_initialisation(Thread& self, const void* guard);
/// The work is done, or has failed.
void end_initialisation(Thread& self, const void* guard);

}  // namespace heddle::detail::plain
