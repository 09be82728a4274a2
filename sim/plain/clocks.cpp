#include "plain/clocks.hpp"

#include <unistd.h>

#include "faults/clock_faults.hpp"
#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/waiting.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace {

// The low bits in the number of a processor-time clock.
constexpr clockid_t clock_of_thread_bit = 4;
constexpr clockid_t scheduled_time = 2;

bool is_wall_clock(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ||
         clock == CLOCK_REALTIME_ALARM;
}

bool is_monotonic(clockid_t clock) {
  return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE ||
         clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_BOOTTIME || clock == CLOCK_BOOTTIME_ALARM;
}

/// Processor time is the time that has passed during work. Each reading adds a little, since code
/// that takes no steps is work too.
std::optional<Nanos> cpu_time(Thread& self, clockid_t clock) {
  constexpr Nanos per_reading = 1000;
  if (clock == CLOCK_THREAD_CPUTIME_ID) clock = cpu_clock_of(self);
  const pid_t id = clock == CLOCK_PROCESS_CPUTIME_ID ? 0 : ~(clock >> 3);
  if (!self.run.rules.work_takes_time) return self.run.now() - self.run.rules.start;
  const std::uint64_t readings = ++self.runtime.process().cpu_clock_readings;
  ++self.cpu_clock_readings;
  if ((clock & clock_of_thread_bit) == 0) {
    if (id != 0 && id != getpid()) return std::nullopt;
    return self.run.idle.busy_time + static_cast<Nanos>(readings) * per_reading;
  }
  const Thread* thread = thread_with_system_id(self, id);
  if (thread == nullptr) return std::nullopt;
  return thread->task.busy_time + static_cast<Nanos>(thread->cpu_clock_readings) * per_reading;
}

/// A check may have a fault of its own by that name, and ask about it just after its first reading.
/// Nobody could tell a jump before that reading from another start anyway.
void offer_jump(const Thread& self) {
  const Call call;
  LocalClock& clock = clock_of(self);
  if (self.task.process->clock != nullptr) {
    offer_clock_jump(self.run, clock, NodeState::of(self.task)->name());
  } else if (std::exchange(self.runtime.process().has_read_wall_clock, true) &&
             self.run.rules.simulates_io && !faults_of(self.run).has_own_clock_jump()) {
    offer_clock_jump(self.run, clock, "");
  }
}

}  // namespace

LocalClock& clock_of(const Thread& thread) {
  LocalClock* own = thread.task.process->clock;
  return own != nullptr ? *own : thread.runtime.process().clock;
}

Nanos wall_time(const Thread& self) { return clock_of(self).wall(self.run.now()); }

std::optional<Nanos> read_clock(Thread& self, clockid_t clock) {
  self.run.step(self.run.clock, Op::now);
  self.runtime.work_clock().note_clock_reading(self);
  if (is_wall_clock(clock)) {
    offer_jump(self);
    return wall_time(self);
  }
  if (is_monotonic(clock)) return uptime(self);
  return counts_processor_time(clock) ? cpu_time(self, clock) : std::nullopt;
}

clockid_t cpu_clock_of(const Thread& thread) {
  return ~system_id_of(thread) * 8 + clock_of_thread_bit + scheduled_time;
}

pid_t system_id_of(const Thread& thread) {
  constexpr pid_t first_id = 1000;
  const pid_t id = first_id + static_cast<pid_t>(thread.task.id);
  if (!thread.runtime.runs_whole_program()) return id;
  // The first thread has the number of its process, and no other may.
  const pid_t process = getpid();
  return thread.task.id == 0 ? process : id != process ? id : first_id;
}

Thread* thread_with_system_id(Thread& self, pid_t id) {
  if (id == 0) return &self;
  for (Thread* thread : self.runtime.threads()) {
    if (thread != nullptr && !thread->exited->open && system_id_of(*thread) == id) return thread;
  }
  return nullptr;
}

Expiry expiry_at(const Thread& self, clockid_t clock, const timespec* time) {
  if (time == nullptr) return {};
  if (!is_normal(*time)) return {.time = 0, .is_valid = false};
  const Nanos nanos = nanos_of(*time);
  if (nanos == never) return {};
  if (is_wall_clock(clock)) offer_jump(self);
  const LocalClock& own = clock_of(self);
  const Nanos ahead = is_wall_clock(clock) ? own.wall_offset : -self.host->switched_on;
  return {std::max(own.time_of(saturating_add(nanos, -ahead)), Nanos{0}), is_wall_clock(clock)};
}

Expiry expiry_after(const Thread& self, const timespec* span) {
  if (span == nullptr) return {};
  if (!is_normal(*span) || span->tv_sec < 0) return {.time = 0, .is_valid = false};
  return {time_after(self, nanos_of(*span))};
}

void shift_wall_clock(Thread& self, Nanos shift) {
  self.run.step(self.run.clock, Op::set);
  detail::shift_wall_clock(self.run, clock_of(self), shift);
}

void set_wall_clock(Thread& self, Nanos time) {
  self.run.step(self.run.clock, Op::set);
  detail::shift_wall_clock(self.run, clock_of(self), time - wall_time(self));
}

}  // namespace heddle::detail::plain
