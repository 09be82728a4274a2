#pragma once

#include <csignal>

#include "plain/os/file.hpp"
#include "plain/os/timer.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

/// Signals that the program sends itself. What to do for each is still what Linux holds, so a
/// handler that was installed before the run counts. Each thread's mask is in its `Heritage`.
class Signals {
 public:
  struct Signal {
    /// Such a signal comes between steps, from no thread.
    [[nodiscard]] bool is_from_timer() const { return code == SI_TIMER || code == SI_KERNEL; }

    int number = 0;
    int code = SI_USER;
    sigval value{};
  };

  Signals(Runtime& runtime, const HostState& host) : runtime_(runtime), host_(host) {}

  /// `target` is null for the process as a whole.
  void send(const Signal& signal, Thread* target);
  /// The lowest that is pending for `self` or for the process, and is in `set`.
  std::optional<siginfo_t> take(Thread& self, const sigset_t& set);
  [[nodiscard]] sigset_t pending_for(const Thread& self) const;
  /// Call it when a thread has changed its mask or is about to end.
  void on_mask_change(Thread& self);

  /// What `self` has done so far happens before the handler of a timer that it sets.
  void order_before_timers(Thread& self) { self.release(order_); }

  /// Call it outside any `Call`. False if a handler that ran lacks `SA_RESTART`.
  bool run_handlers(Thread& self);

  /// Notified of every signal. It is for `sigwait` to watch.
  File& arrivals();
  /// The `signalfd`s.
  List<File*> files;

 private:
  struct Pending {
    [[nodiscard]] bool may_go_to(const Thread& thread) const {
      return is_for_process || target == &thread;
    }

    Signal signal;
    Thread* target;  ///< Null while every thread blocks it.
    bool is_for_process;
  };

  [[nodiscard]] bool is_own(const Thread* thread) const {
    return thread != nullptr && thread->host == &host_;
  }
  [[nodiscard]] const Thread* first_thread() const;
  void choose_targets();
  [[nodiscard]] Thread* choose_target(int number) const;

  Runtime& runtime_;
  const HostState& host_;
  List<Pending> pending_;
  FileRef arrivals_;
  VectorClock order_{this_thread->memory.storage};
};

/// A timer that sends a signal: that of `alarm`, or one of `timer_create`.
class SignalTimer {
 public:
  /// Signal 0 sends nothing. `thread` is the system's number of the target, or 0 for the process.
  SignalTimer(Signals& signals, Signals::Signal signal, clockid_t its_clock, pid_t thread = 0)
      : clock(its_clock), signals_(signals), signal_(signal), thread_(thread) {}

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  void set(const Schedule& schedule) {
    schedule_ = schedule;
    timer_.set(signal_.number != 0 ? schedule.next : never);
  }

  const clockid_t clock;

 private:
  void expire();

  Signals& signals_;
  Signals::Signal signal_;
  pid_t thread_;
  Schedule schedule_;
  Timer timer_ = Timer::calling<&SignalTimer::expire>(this);
};

class SignalFile final : public File {
 public:
  SignalFile(Signals& signals, int its_flags)
      : File(O_RDWR | its_flags),
        signals_(signals),
        place_(signals.files.insert(signals.files.end(), this)) {}
  ~SignalFile() override { signals_.files.erase(place_); }

  Events readiness() override;
  long read(SystemCall& call, Buffers& into) override;
  [[nodiscard]] std::string kind() const override { return "signalfd"; }

  sigset_t set{};

 private:
  Signals& signals_;
  List<File*>::iterator place_;
};

/// Leaves out the two signals that cannot be blocked.
inline sigset_t signal_set_of(std::uint64_t bits) {
  sigset_t set{};
  set.__val[0] = bits & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
  return set;
}
inline std::uint64_t bits_of(const sigset_t& set) { return set.__val[0]; }
inline bool has_signal(const sigset_t& set, int number) {
  return (bits_of(set) & signal_bit(number)) != 0;
}

std::string name_of_signal(int number);

/// The signals of faults, and those that no program can handle or that glibc keeps for itself. They
/// are sent for real.
bool is_real_signal(int number);

}  // namespace heddle::detail::plain::os
