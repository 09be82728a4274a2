#pragma once

#include "runner/channel.hpp"
#include "runner/in_process_runner.hpp"
#include "runner/process_monitor.hpp"

namespace heddle::detail {

struct ServerOptions {
  /// A socket that brings, for each run, a size of 64 bits and the bytes of an `OwnedRequest`.
  int requests = -1;
  std::uint64_t shared_steps = 0;  ///< For `StartUp`.
  ProcessLimits limits{};
};

/// Turns a new fork into a server that makes runs of a whole program, one after another, each from
/// a snapshot of their common start-up. It ends without a result if a run does anything out of the
/// ordinary, and when the socket is closed.
[[noreturn]] void serve_runs(InProcessRunner& runner, Channel& channel,
                             const ServerOptions& options);

}  // namespace heddle::detail
