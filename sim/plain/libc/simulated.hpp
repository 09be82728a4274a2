// How a replaced function hands its work to the simulated kernel. Only the frequent ones do; the
// trap brings all others there too, but more slowly.
#pragma once

#include <optional>

#include "plain/library_call.hpp"
#include "plain/os/dispatch.hpp"
#include "plain/sync/threads.hpp"

namespace heddle::detail::plain {

/// Whether the caller is a thread of the program whose input and output are simulated.
inline bool simulates_io() {
  const Call call;
  return call && call->run.rules.simulates_io;
}

/// What the function `name` returns. Nothing if the real one is to be called. All but `socket` are
/// cancellation points.
template <class... Arguments>
std::optional<long> simulated(LibraryCall call, const char* name, long number,
                              Arguments... arguments) {
  if (!simulates_io()) return std::nullopt;
  if (this_thread->cancel.is_due() && number != SYS_socket) act_on_cancellation(*this_thread);
  const long result = os::simulate(number, registers_of(arguments...), {name, call.caller()});
  if (result == os::pass_on) return std::nullopt;
  if (result < 0) errno = static_cast<int>(-result);
  return std::max(result, -1L);
}

}  // namespace heddle::detail::plain
