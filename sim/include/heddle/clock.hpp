// Virtual time.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace heddle {

/// The clock of a run. It counts from the Unix epoch, stands still while any task can run, and
/// then jumps to the next timer.
struct Clock {
  using rep = std::int64_t;
  using period = std::nano;
  using duration = std::chrono::nanoseconds;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now();
};

namespace detail {

using Nanos = std::int64_t;
inline constexpr Nanos never = std::numeric_limits<Nanos>::max();
/// 2026-10-15T22:00:00Z.
inline constexpr Nanos default_start = 1'792'101'600'000'000'000;

/// Rounds up, and saturates so that `hours::max()` means "for ever".
template <class Rep, class Period>
constexpr Nanos to_nanos(std::chrono::duration<Rep, Period> span) {
  constexpr double largest = 9.2e18;
  const double rough = std::chrono::duration<double, std::nano>(span).count();
  if (rough >= largest) return never;
  if (!(rough > -largest)) return -never;
  return std::chrono::ceil<Clock::duration>(span).count();
}

constexpr Nanos saturating_add(Nanos time, Nanos span) {
  Nanos sum = 0;
  if (__builtin_add_overflow(time, span, &sum)) return span > 0 ? never : -never;
  return sum;
}

/// The time, read without taking a step.
Nanos peek_time();
/// When `span` will have passed by the clocks of the current task's node, which may drift.
Nanos time_after(Nanos span);

/// A parameter that takes any chrono duration.
struct Timeout {
  template <class Rep, class Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> length) : span(to_nanos(length)) {}
  Nanos span;
};

/// A parameter that takes any time point of `Clock`.
struct Deadline {
  template <class Duration>
  constexpr Deadline(std::chrono::time_point<Clock, Duration> when)
      : time(to_nanos(when.time_since_epoch())) {}
  explicit Deadline(Timeout timeout) : time(time_after(timeout.span)) {}
  constexpr Deadline() = default;
  Nanos time = never;
};

}  // namespace detail

/// Sleeping is a cancellation point.
void sleep_until(detail::Deadline when);
inline void sleep_for(detail::Timeout span) { sleep_until(detail::Deadline(span)); }

/// Ticks at a fixed rate, starting one period after it is made.
class Ticker {
 public:
  explicit Ticker(detail::Timeout period);

  /// Waits for the next tick and returns its time. A task that comes late gets the latest tick at
  /// once and misses the ones before it. A cancellation point.
  Clock::time_point wait();
  /// False if no tick came in time.
  bool wait_until(detail::Deadline when);
  bool wait_for(detail::Timeout span) { return wait_until(detail::Deadline(span)); }

 private:
  detail::Nanos period_;
  detail::Nanos last_;
};

}  // namespace heddle
