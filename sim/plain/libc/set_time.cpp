// Setting the wall clock. Within a run, none of these reaches the system.
#include <sys/time.h>
#include <sys/timex.h>

#include <ctime>

#include "plain/clocks.hpp"
#include "plain/real.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// Also where `Call` is false, as in a generator.
bool is_within_run() { return this_thread != nullptr; }

/// A slew takes effect at once, and the clock's rate cannot be changed.
int adjust_wall_clock(Thread& self, timex& request) {
  constexpr Nanos microsecond = 1000;
  if (request.modes == ADJ_OFFSET_SINGLESHOT) {
    shift_wall_clock(self, to_nanos(std::chrono::microseconds(request.offset)));
  } else if ((request.modes & ADJ_SETOFFSET) != 0) {
    const Nanos unit = (request.modes & ADJ_NANO) != 0 ? 1 : microsecond;
    if (request.time.tv_usec < 0 || request.time.tv_usec >= second / unit)
      return through_errno(EINVAL);
    shift_wall_clock(self, nanos_of({request.time.tv_sec, request.time.tv_usec * unit}));
  }
  const timespec now = timespec_of(*read_clock(self, CLOCK_REALTIME));
  const unsigned modes = request.modes;
  request = {};
  request.modes = modes;
  request.time = {now.tv_sec, now.tv_nsec / microsecond};
  request.tick = 10'000;
  return TIME_OK;
}

}  // namespace

extern "C" {

int clock_settime(clockid_t clock, const timespec* time) noexcept {
  if (!is_within_run()) return HEDDLE_REAL(clock_settime)(clock, time);
  // As in Linux, which keeps thirty years of uptime within range.
  constexpr std::time_t latest = never / second - std::time_t{30} * 365 * 86'400;
  if (clock != CLOCK_REALTIME || !is_normal(*time) || time->tv_sec < 0 || time->tv_sec >= latest)
    return through_errno(EINVAL);
  const Call call;
  if (!call) return through_errno(EPERM);
  set_wall_clock(*call, nanos_of(*time));
  return 0;
}

int settimeofday(const timeval* time, const struct timezone* zone) noexcept {
  if (!is_within_run()) return HEDDLE_REAL(settimeofday)(time, zone);
  if (time == nullptr) return 0;
  if (zone != nullptr || time->tv_usec < 0 || time->tv_usec >= 1'000'000)
    return through_errno(EINVAL);
  const timespec exact{time->tv_sec, time->tv_usec * 1000};
  return clock_settime(CLOCK_REALTIME, &exact);
}

int clock_adjtime(clockid_t clock, timex* request) noexcept {
  if (!is_within_run()) return HEDDLE_REAL(clock_adjtime)(clock, request);
  if (clock != CLOCK_REALTIME) return through_errno(EOPNOTSUPP);
  const Call call;
  return call ? adjust_wall_clock(*call, *request) : through_errno(EPERM);
}

int adjtimex(timex* request) noexcept { return clock_adjtime(CLOCK_REALTIME, request); }
int __adjtimex(timex* request) noexcept { return adjtimex(request); }
int ntp_adjtime(timex* request) noexcept { return adjtimex(request); }

int adjtime(const timeval* shift, timeval* left) noexcept {
  if (!is_within_run()) return HEDDLE_REAL(adjtime)(shift, left);
  constexpr std::time_t longest = 2145;  // As glibc has it.
  if (left != nullptr) *left = {};
  if (shift == nullptr) return 0;
  if (shift->tv_sec > longest || shift->tv_sec < -longest) return through_errno(EINVAL);
  timex request{};
  request.modes = ADJ_OFFSET_SINGLESHOT;
  request.offset = shift->tv_sec * 1'000'000 + shift->tv_usec;
  return adjtimex(&request) < 0 ? -1 : 0;
}

}  // extern "C"
