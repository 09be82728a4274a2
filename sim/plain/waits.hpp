// Waits that another thread can cut short, by cancelling the waiter or by setting the clock.
#pragma once

#include <span>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// Lasts while a thread waits. Read `deadline` only when the step that blocks is about to be taken.
class Waiting {
 public:
  /// `op` is that of the step which blocks.
  Waiting(Thread& self, Expiry expiry, Op op, bool is_cancellation_point)
      : deadline(self.wait.expiry.time), self_(self) {
    self.wait = {expiry, op, is_cancellation_point || self.cancel.can_unwind};
    if (expiry.time != never && expiry.time > self.run.now() && op != Op::sleep)
      self.work.shortest_timeout =
          std::min(self.work.shortest_timeout, expiry.time - self.run.now());
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { self_.wait = {}; }

  const Nanos& deadline;

 private:
  Thread& self_;
};

/// Gives the wait that `thread` is in another deadline. One in the past ends it as a timeout.
void move_expiry(Thread& thread, Nanos time);

/// Ends the wait that `thread` is in, if it is one that a signal ends, and sets `wait_was_cut`.
void cut_wait_for_signal(Thread& thread);

/// Runs those that are due. Call it outside any `Call`. False if one of them lacks `SA_RESTART`.
bool run_signal_handlers(Thread& self);

/// Why there is no verdict on a thread that loops with asynchronous cancellation on.
std::string describe_uncancellable(const Thread& thread);

/// Asynchronous cancellation takes effect only in calls. Ends the run without a verdict if a thread
/// goes on for long without making one.
void give_up_on_overdue_cancellation(Execution& run, std::span<Thread* const> threads);

}  // namespace heddle::detail::plain
