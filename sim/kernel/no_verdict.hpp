// Ending a run because heddle has reached a limit of its own, which says nothing of the program.
#pragma once

#include <atomic>
#include <string>

#include "kernel/failure.hpp"

namespace heddle::detail {

inline constexpr const char* lack_of_memory =
    "heddle ran out of memory; raise the limits of the machine or of ulimit, or lower --max-steps "
    "or --jobs";

/// Part of the reason of each run that has done what heddle does not simulate.
inline constexpr const char* beyond_control = "which heddle cannot control";

/// A run of a plain program that is shorter is never suspected of being stuck.
inline constexpr std::uint64_t first_look_for_stuck_threads = 16 * steps_per_checkpoint;

/// Ends the run without a verdict. The caller goes on, and must not take another step.
inline void record_no_verdict(Execution& run, std::string reason) {
  if (run.ended()) return;
  run.outcome.message = std::move(reason);
  run.outcome.over_limit = true;
  run.end(Ending::uncontrolled);
}

/// The same, from a task that can be neither unwound nor resumed.
[[noreturn]] inline void stop_without_verdict(Execution& run, std::string reason) {
  record_no_verdict(run, std::move(reason));
  crash(run, "", "");
}

/// Set in a forked run. It tells the parent, and ends the process.
inline void (*exit_for_lack_of_memory)() = nullptr;

/// Call it when an allocation of heddle's own has failed, since the program would take `bad_alloc`
/// for its own. It returns only outside a run. The reason is left empty, for the runner to fill in.
[[gnu::cold]] inline void stop_for_lack_of_memory() {
  if (exit_for_lack_of_memory != nullptr) exit_for_lack_of_memory();
  if (current_run != nullptr && current_run->in_task() && !current_run->ended())
    stop_without_verdict(*current_run, "");
}

/// A forked run is writing to its parent. If that blocks, it is no call of the program's.
inline constinit std::atomic<bool> writing_to_parent{false};

}  // namespace heddle::detail
