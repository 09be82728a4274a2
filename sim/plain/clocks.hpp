// The C library's clocks, in terms of a run's virtual time.
#pragma once

#include <algorithm>
#include <ctime>
#include <optional>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

inline constexpr Nanos second = 1'000'000'000;
/// The deadline of a call that only tries, and does not wait.
inline constexpr Nanos no_wait = -never;

inline Nanos nanos_of(const timespec& time) {
  return saturating_add(to_nanos(std::chrono::seconds(time.tv_sec)), time.tv_nsec);
}
inline timespec timespec_of(Nanos nanos) { return {nanos / second, nanos % second}; }
inline bool is_normal(const timespec& time) { return time.tv_nsec >= 0 && time.tv_nsec < second; }

inline Deadline deadline_at(Nanos time) { return Clock::time_point(Clock::duration(time)); }

/// Those of the thread's node, or else those of the program.
LocalClock& clock_of(const Thread& thread);

/// What the monotonic clocks read.
inline Nanos uptime(const Thread& self) {
  return clock_of(self).steady(self.run.now()) - self.host->switched_on;
}
/// When `span` will have passed by the thread's clocks.
inline Nanos time_after(const Thread& self, Nanos span) {
  return clock_of(self).time_after(self.run.now(), span);
}

/// Whether locks, conditions and joins can be timed by this clock.
inline bool can_time_waits(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

/// Linux numbers those of other threads and processes with a complemented id above three bits. If
/// the lowest two are set, it is a device's clock instead.
inline bool counts_processor_time(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ||
         (clock < 0 && (clock & 3) != 3);
}

/// What the wall clock reads. It takes no step.
Nanos wall_time(const Thread& self);
/// Takes a step, and reads the clock. Nothing if there is no such clock.
std::optional<Nanos> read_clock(Thread& self, clockid_t clock);
/// The clock of the processor time of `thread`.
clockid_t cpu_clock_of(const Thread& thread);
/// The number that `gettid` gives to `thread`.
pid_t system_id_of(const Thread& thread);
/// The thread with that number, where 0 stands for `self`. Null if there is none.
Thread* thread_with_system_id(Thread& self, pid_t id);

/// When the wall clock or a monotonic clock will read `time`. Null stands for never. The result is
/// never `no_wait`.
Expiry expiry_at(const Thread& self, clockid_t clock, const timespec* time);
/// Null stands for never.
Expiry expiry_after(const Thread& self, const timespec* span);

/// How long it is until `time`; 0 if that has passed.
inline timespec time_left(const Thread& self, Nanos time) {
  const LocalClock& clock = clock_of(self);
  return timespec_of(std::max<Nanos>(clock.steady(time) - clock.steady(self.run.now()), 0));
}

/// Takes a step that moves the wall clock of the thread's machine, and with it the waits that it
/// times.
void shift_wall_clock(Thread& self, Nanos shift);
void set_wall_clock(Thread& self, Nanos time);

}  // namespace heddle::detail::plain
