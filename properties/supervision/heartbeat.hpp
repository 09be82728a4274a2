#pragma once

#include <atomic>
#include <cstdint>

#include "runner/process_monitor.hpp"

namespace heddle::detail {

/// Memory that a process shares with the one that supervises it. The process makes its runs by
/// itself, which is fast, until one takes it down. The supervisor then has the work done again, and
/// from that run on, each is made in a fork.
struct Heartbeat {
  // Written by the supervisor, while no run is under way.
  bool forks = false;
  bool expects_hang = false;
  std::uint64_t forks_from = 0;  ///< The value of `runs_begun` at which forking begins.
  ProcessLimits limits;

  // Written by the supervised process.
  std::atomic<std::uint64_t> runs_begun{0};  ///< Within the current piece of work.
  std::atomic<std::uint64_t> checkpoints{0};
  std::atomic<bool> in_run{false};  ///< False during a forked run, which its parent watches.
  std::atomic<int> process{0};      ///< It may be further down, below a script.
};

}  // namespace heddle::detail
