#pragma once

#include <atomic>
#include <cstdint>

#include "runner/process_monitor.hpp"

namespace heddle::detail {

/// Memory that a process shares with the one that supervises it. The process makes its runs by
/// itself, which is fast, until one takes it down. The supervisor then has the work done again, and
/// from that run on, each is made in a fork.
///
/// The two may be of different releases, so members are only ever added at the end, and 0 in them
/// means what it meant before they were there.
struct Heartbeat {
  [[nodiscard]] ProcessLimits limits() const {
    return {hang_after, most_mebibytes, time_is_default, memory_is_default};
  }
  void set_limits(const ProcessLimits& limits) {
    hang_after = limits.hang_after;
    most_mebibytes = limits.most_mebibytes;
    time_is_default = limits.time_is_default;
    memory_is_default = limits.memory_is_default;
  }

  // Written by the supervisor, while no run is under way.
  bool forks = false;
  bool expects_hang = false;
  std::uint64_t forks_from = 0;  ///< The value of `runs_begun` at which forking begins.
  std::chrono::nanoseconds hang_after{0};
  std::uint64_t most_mebibytes = 0;

  // Written by the supervised process.
  std::atomic<std::uint64_t> runs_begun{0};  ///< Within the current piece of work.
  std::atomic<std::uint64_t> checkpoints{0};
  std::atomic<bool> in_run{false};  ///< False during a forked run, which its parent watches.
  std::atomic<int> process{0};      ///< It may be further down, below a script.

  // Written by the supervisor.
  bool time_is_default = false;
  bool memory_is_default = false;
  bool wants_interim_reports = false;
};

}  // namespace heddle::detail
