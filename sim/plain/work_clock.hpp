#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "kernel/execution.hpp"

namespace heddle::detail::plain {

struct Thread;

/// What the `WorkClock` keeps of one thread. Moments are given as the work that had been done.
struct WorkRecord {
  std::uint64_t own_steps = UINT64_MAX;  ///< The thread's count of steps at the last look.
  bool is_blocked = false;
  std::uint64_t still_since = 0;  ///< When those two last changed.

  Nanos wait_length = 0;           ///< Of its current or last timed wait.
  std::uint32_t repeats = 0;       ///< How many waits of about that length work has ended in a row.
  Nanos shortest_timeout = never;  ///< Of those that it has begun since the last look.

  std::optional<std::uint64_t> read_clock_at;
  std::uint64_t reads_clock_since = 0;  ///< When it began to read the clock again and again.
  std::uint64_t own_steps_at_reading = 0;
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
  void note_clock_reading(Thread& reader) const;

 private:
  class Pace;
  [[nodiscard]] Pace pace_for(Op wait) const;
  void look_at(Thread& thread) const;
  /// How much of its wait the steps of others have paid for.
  [[nodiscard]] Nanos earned_by(const Thread& waiter) const;
  /// The time that `thread` should see by now, and the time that it must not see yet.
  [[nodiscard]] Nanos wanted_by(const Thread& thread) const;
  [[nodiscard]] Nanos allowed_by(const Thread& thread) const;
  [[nodiscard]] bool may_be_setting_timeout(const Thread& thread) const;
  [[nodiscard]] Nanos time_after_work(std::span<Thread* const> threads);
  [[nodiscard]] Nanos time_after_stalls(std::span<Thread* const> threads) const;
  [[nodiscard]] bool is_starved(const Thread& thread) const;
  void pass_time(Nanos time, std::span<Thread* const> threads);

  Execution& run_;
  std::uint64_t work_ = 0;           ///< The steps charged so far.
  std::uint64_t stretch_began_ = 0;  ///< The value of `work_` when all threads were last blocked.
  Nanos left_at_ = 0;                ///< The time when `charge` last returned.
  std::uint32_t holds_ = 0;  ///< How many times in a row a thread has kept time from passing.
};

}  // namespace heddle::detail::plain
