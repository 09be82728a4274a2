// Reading clocks, and sleeping.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <threads.h>
#include <unistd.h>

#include <ctime>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/threads.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(clock_gettime)(clock, time);
  const std::optional<Nanos> now = read_clock(*call, clock);
  if (!now) return through_errno(EINVAL);
  *time = timespec_of(*now);
  return 0;
}

int clock_getres(clockid_t clock, timespec* resolution) noexcept {
  if (!Call()) return HEDDLE_REAL(clock_getres)(clock, resolution);
  if (!counts_processor_time(clock) && HEDDLE_REAL(clock_getres)(clock, nullptr) != 0) return -1;
  if (resolution != nullptr) *resolution = {0, 1};
  return 0;
}

// <sys/time.h> says that `time` is never null, which Linux allows.
int get_time_of_day(timeval* time, struct timezone* zone) noexcept asm("gettimeofday");
int get_time_of_day(timeval* time, struct timezone* zone) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (time != nullptr) *time = {now.tv_sec, now.tv_nsec / 1000};
  if (zone != nullptr) *zone = {};
  return 0;
}

std::time_t time(std::time_t* result) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return result != nullptr ? *result = now.tv_sec : now.tv_sec;
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

std::clock_t clock() noexcept {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return nanos_of(now) / (second / CLOCKS_PER_SEC);
}

std::clock_t times(tms* used) noexcept {
  const Call call;
  if (!call || !call->run.rules.work_takes_time) return HEDDLE_REAL(times)(used);
  constexpr Nanos per_tick = second / 100;
  const Nanos work = *read_clock(*call, CLOCK_PROCESS_CPUTIME_ID);
  if (used != nullptr) *used = {work / per_tick, 0, 0, 0};
  return uptime(*call) / per_tick;
}

int getrusage(__rusage_who_t who, rusage* usage) noexcept {
  const Call call;
  if (!call || !call->run.rules.work_takes_time || (who != RUSAGE_SELF && who != RUSAGE_THREAD))
    return HEDDLE_REAL(getrusage)(who, usage);
  const timespec work = timespec_of(
      *read_clock(*call, who == RUSAGE_SELF ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID));
  *usage = {};
  usage->ru_utime = {work.tv_sec, work.tv_nsec / 1000};
  return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (!Call()) return HEDDLE_REAL(clock_nanosleep)(clock, flags, time, left);
  if (clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE ||
      clock == CLOCK_REALTIME_COARSE)
    return ENOTSUP;
  if (counts_processor_time(clock) && clock != CLOCK_THREAD_CPUTIME_ID)
    give_up(*Call(), "clock_nanosleep, on processor time");
  const bool is_known = can_time_waits(clock) || clock == CLOCK_BOOTTIME || clock == CLOCK_TAI ||
                        clock == CLOCK_REALTIME_ALARM || clock == CLOCK_BOOTTIME_ALARM;
  if (!is_known || time->tv_sec < 0) return EINVAL;
  const Thread& self = *this_thread;
  const bool is_absolute = (flags & TIMER_ABSTIME) != 0;
  const Expiry expiry = is_absolute ? expiry_at(self, clock, time) : expiry_after(self, time);
  const int error = sleep_thread(expiry);
  if (error == EINTR && !is_absolute && left != nullptr) *left = time_left(self, expiry.time);
  return error;
}

int nanosleep(const timespec* span, timespec* left) {
  return through_errno(clock_nanosleep(CLOCK_MONOTONIC, 0, span, left));
}

int usleep(useconds_t microseconds) {
  const timespec span = timespec_of(microseconds * Nanos{1000});
  return nanosleep(&span, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec span{seconds, 0};
  return nanosleep(&span, &span) == 0 ? 0 : static_cast<unsigned>(span.tv_sec);
}

int thrd_sleep(const timespec* span, timespec* left) {
  const int error = clock_nanosleep(CLOCK_REALTIME, 0, span, left);
  return error == 0 ? 0 : error == EINTR ? -1 : -2;
}

}  // extern "C"
