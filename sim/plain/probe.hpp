// A probe is a throwaway copy of the process, in which heddle looks at what a run would do next.
// The run itself is not disturbed. The copy can neither see nor change the world outside: nearly
// every system call ends it with no finding, as a crash does.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>

#include "kernel/step_observer.hpp"

namespace heddle::detail::plain {

enum class ProbeFinding : std::uint8_t {
  none,
  repeats,
  repeats_behind_timers,  ///< The thread that the program waits for never runs again.
};

/// Returns twice: with nothing in the probe, and with its finding in the run, once it has ended.
/// Meanwhile `heartbeat`, if any, gets checkpoints. It may be called in a signal handler. In the
/// probe, `on_trap` handles SIGTRAP.
///
/// There is no finding if something outside could change the program's memory, through a timer's
/// signal or a shared mapping, or if the system does not allow a probe.
std::optional<ProbeFinding> split_off_probe(const Observers* heartbeat,
                                            void (*on_trap)(int, siginfo_t*, void*) = nullptr);

[[noreturn]] void end_probe(ProbeFinding finding);

}  // namespace heddle::detail::plain
