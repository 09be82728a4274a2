// Starting, joining, cancelling and ending threads. Results are the error numbers of POSIX.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <functional>

#include "plain/thread.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {

/// What a thread runs. It has one of the two routines.
struct Routine {
  void* (*posix)(void*) = nullptr;
  int (*c11)(void*) = nullptr;
  void* argument = nullptr;
};

struct StackRequest {
  std::size_t size = 0;         ///< 0 for the usual size.
  std::byte* memory = nullptr;  ///< If the program has its own.
};

/// Null if there is no stack to be had.
Thread* start_thread(Thread& self, Routine routine, StackRequest stack, bool joinable);
inline pthread_t id_of(const Thread& thread) {
  return reinterpret_cast<pthread_t>(thread.block.base);
}

/// It is a cancellation point, unless it only tries.
int join_thread(Thread& self, pthread_t id, void** result, Expiry expiry);
int detach_thread(Thread& self, pthread_t id);
int cancel_thread(Thread& self, pthread_t id);

// Call the rest outside any `Call`, since the program's own code runs in them.

/// Runs `main`, and exits as a process does.
[[noreturn]] void run_main(const std::function<int()>& main);
/// Unwinds the calling thread as glibc does, through cleanup handlers and destructors.
[[noreturn]] void exit_thread(Thread& self, void* result);
[[noreturn]] void act_on_cancellation(Thread& self);

/// For a call that is no cancellation point.
inline void act_on_asynchronous_cancellation(Thread& self) {
  if (self.cancel.asynchronous && self.cancel.is_due()) [[unlikely]]
    act_on_cancellation(self);
}

/// What becomes of a wait that a signal's handler has interrupted.
enum class AfterSignal : std::uint8_t { resumes, wakes_spuriously, fails, fails_unless_restarted };

/// Calls `work`, which takes the thread and gives an error number: `ETIMEDOUT` if its wait was cut
/// short. Then runs the handlers of signals.
template <class Work>
int with_signals(AfterSignal after, Work work) {
  Thread& self = *this_thread;
  for (;;) {
    const int error = work(self);
    const bool was_cut = std::exchange(self.wait_was_cut, false) && error == ETIMEDOUT;
    if (!was_cut && !self.has_signal) [[likely]]
      return error;
    // Another thread may have taken the signal meanwhile.
    const bool is_handled = self.has_signal;
    const bool restarts = run_signal_handlers(self);
    if (!was_cut) return error;
    if (after == AfterSignal::wakes_spuriously) return 0;
    if (is_handled && (after == AfterSignal::fails ||
                       (after == AfterSignal::fails_unless_restarted && !restarts)))
      return EINTR;
  }
}

/// The same for a call that is a cancellation point.
template <class Work>
int as_cancellation_point(Work work, AfterSignal after = AfterSignal::resumes) {
  return with_signals(after, [&](Thread& self) {
    if (self.cancel.is_due()) [[unlikely]]
      act_on_cancellation(self);
    const int error = work(*Call());
    if (self.cancel.is_due() && (error == ETIMEDOUT || self.cancel.asynchronous)) [[unlikely]]
      act_on_cancellation(self);
    return error;
  });
}

/// Sleeps, as a cancellation point. 0, `EINTR` or `EINVAL`.
int sleep_thread(Expiry expiry);

}  // namespace heddle::detail::plain
