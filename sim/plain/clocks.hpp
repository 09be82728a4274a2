// The C library's clocks, in terms of a run's virtual time.
#pragma once

#include <ctime>

#include "kernel/execution.hpp"

namespace heddle::detail::plain {

inline constexpr Nanos second = 1'000'000'000;
/// The deadline of a call that only tries, and does not wait.
inline constexpr Nanos no_wait = -never;

inline Nanos nanos_of(const timespec& time) {
  return saturating_add(to_nanos(std::chrono::seconds(time.tv_sec)), time.tv_nsec);
}

/// The virtual time at which `clock` read zero.
inline Nanos epoch_of(const Execution& run, clockid_t clock) {
  constexpr Nanos uptime = 86'400 * second;
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI) return 0;
  const bool counts_work = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  return run.rules.start - (counts_work ? 0 : uptime);
}

/// The virtual time at which `clock` reads `time`. It is never `no_wait`.
inline Nanos virtual_time(const Execution& run, clockid_t clock, const timespec& time) {
  const Nanos nanos = nanos_of(time);
  return nanos == never ? never : std::max(saturating_add(nanos, epoch_of(run, clock)), Nanos{0});
}

inline Deadline deadline_at(Nanos time) { return Clock::time_point(Clock::duration(time)); }

}  // namespace heddle::detail::plain
