// Shows that a thread which takes no steps never will.
//
// A probe follows the thread one instruction at a time. Its loop is endless if it has no branch at
// all, or if lap after lap leaves the same registers and the same memory.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <optional>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// For the handler of a signal that has interrupted the program's code in `context`. It finds loops
/// of up to an eighth of `instructions`. It gives nothing in the probe, where the handler must then
/// return.
std::optional<bool> is_in_endless_loop(Thread& self, ucontext_t& context, std::size_t instructions);

}  // namespace heddle::detail::plain
