#pragma once

#include <cstdint>
#include <span>

#include "kernel/execution.hpp"

namespace heddle::detail::plain {

struct Thread;

/// What the `WorkClock` keeps of one thread.
struct WorkRecord {
  std::uint64_t own_steps = UINT64_MAX;  ///< The thread's count of steps at the last look.
  bool is_blocked = false;
  std::uint64_t still_since = 0;  ///< The work that had been done when those two last changed.
  Nanos wait_length = 0;          ///< Of its current or last timed wait.
  std::uint32_t repeats = 0;      ///< How many waits of about that length work has ended in a row.
};

/// Lets time pass while threads are busy, so that they cannot keep a sleeper asleep for ever.
///
/// Time is exact for the first steps of a busy stretch. After that a wait ends once the others have
/// taken enough steps: at first as many as a real machine would, and for longer waits ever fewer in
/// proportion. A timeout gets more than a sleep, since it usually guards the work.
class WorkClock {
 public:
  explicit WorkClock(Execution& run) : run_(run) {}

  /// Accounts for `steps_per_checkpoint` steps of plain threads. `threads` may hold nulls.
  void charge(std::span<Thread* const> threads);
  void note_clock_reading() { clock_was_read_ = true; }

 private:
  class Pace;
  [[nodiscard]] Pace pace_for(Op wait) const;
  /// The time that the steps since the last call have earned, as far as the waiters are concerned.
  Nanos look_at_waiters(std::span<Thread* const> threads);
  void look_at(Thread& thread) const;
  [[nodiscard]] bool has_waited_enough(const Thread& thread) const;
  [[nodiscard]] bool is_starved(const Thread& thread) const;
  void pass_time(Nanos time, std::span<Thread* const> threads);

  Execution& run_;
  std::uint64_t work_ = 0;           ///< The steps charged so far.
  std::uint64_t stretch_began_ = 0;  ///< The value of `work_` when all threads were last blocked.
  Nanos left_at_ = 0;                ///< The time when `charge` last returned.
  bool clock_was_read_ = false;
};

}  // namespace heddle::detail::plain
