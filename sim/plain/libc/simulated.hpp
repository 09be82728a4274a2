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

inline bool has_private_files() {
  const Call call;
  return call && call->host->private_disk != 0;
}

/// What a function of the C library returns for that result. Nothing for `pass_on`.
inline std::optional<long> as_library_result(long result) {
  if (result == os::pass_on) return std::nullopt;
  if (result < 0) errno = static_cast<int>(-result);
  return std::max(result, -1L);
}

/// What the function `name` returns. Nothing if the real one is to be called. All but `socket` are
/// cancellation points.
template <class... Arguments>
std::optional<long> simulated(LibraryCall call, const char* name, long number,
                              Arguments... arguments) {
  if (!simulates_io()) return std::nullopt;
  if (this_thread->cancel.is_due() && number != SYS_socket) act_on_cancellation(*this_thread);
  return as_library_result(os::simulate(number, registers_of(arguments...), {name, call.caller()}));
}

/// The same for a call that has no buffers, and is simulated only among private files.
template <class... Arguments>
std::optional<long> on_private_files(long number, Arguments... arguments) {
  return has_private_files()
             ? as_library_result(os::simulate(number, registers_of(arguments...), {}))
             : std::nullopt;
}

}  // namespace heddle::detail::plain
