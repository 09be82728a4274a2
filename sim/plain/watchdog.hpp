#pragma once

#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <heddle/clock.hpp>

namespace heddle::detail::plain {

struct Thread;

/// How much processor time a thread may use without a step.
struct HangLimit {
  Nanos after = never;
  bool fails = false;  ///< If not, a run that reaches it has no verdict.
};

/// Ends a run that takes no more steps: as a hang if its thread is in an endless loop, as the limit
/// says if it computes for too long, and without a verdict if it is stuck in a system call.
class Watchdog {
 public:
  explicit Watchdog(HangLimit limit);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Watches the runs of the calling OS thread from now on.
  void start();
  /// The next run may take up the numbers of the last one again.
  void forget_stretch() { stretch_ = {}; }
  /// Linux's number for the timer that a watchdog of this process has started last.
  static int latest_timer() { return latest_timer_; }

 private:
  /// The time since a run's last step.
  struct Stretch {
    std::uint64_t run = 0;
    std::uint64_t step = 0;
    Nanos began = 0;  ///< In processor time, as all of these.
    Nanos last_tick = 0;
    Nanos next_probe = 0;  ///< Since `began`.
    int ticks_blocked = 0;
  };

  static void on_tick(int signal, siginfo_t* info, void* context);
  void inspect(Thread& self, ucontext_t& context, bool in_program);
  [[noreturn]] void end_stretch(Thread& self, bool is_endless);
  void tick_next_after(long nanoseconds) const;

  static constinit inline std::atomic<int> latest_timer_{0};

  HangLimit limit_;
  int timer_ = -1;
  std::atomic<bool> inspecting_{false};
  Stretch stretch_;
};

}  // namespace heddle::detail::plain
