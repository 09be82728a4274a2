#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

#include <heddle/clock.hpp>

namespace heddle::detail::plain {

/// Ends a run that takes no more steps: as a hang if it burns the processor, and without a verdict
/// if it is stuck in a system call.
class Watchdog {
 public:
  Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Watches the runs of the calling OS thread from now on.
  void start();

 private:
  static void on_tick(int signal, siginfo_t* info, void* context);
  void inspect(const ucontext_t& context);

  /// Looked up beforehand, since that allocates and a tick may have interrupted malloc.
  int (*read_clock_)(clockid_t, timespec*);
  timer_t timer_{};
  bool running_ = false;
  std::uint64_t run_ = 0;
  std::uint64_t step_ = 0;
  Nanos since_ = 0;  ///< Processor time at which `step_` of `run_` was first seen.
  int ticks_blocked_ = 0;
};

}  // namespace heddle::detail::plain
