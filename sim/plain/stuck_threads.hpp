// Shows that a run which keeps taking steps will never end.
//
// A probe lets the threads go on in a random order, and moves time past every deadline. They are
// stuck if each that can run comes back to registers and a stack that it had at first, if memory is
// as it was, and if none reads a clock, entropy or the world outside. The probe depends only on the
// state of the run, so a replay finds the same at the same step.
#pragma once

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// Call it at each checkpoint. It looks each time the run has become twice as long, and records a
/// failure if the threads are stuck.
void look_for_stuck_threads(Thread& self);
/// Whether this process is the copy in which that look is made. Time there is its own affair.
bool is_looking_for_stuck_threads();

}  // namespace heddle::detail::plain
