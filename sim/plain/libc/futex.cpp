// `syscall`, through which libstdc++ waits on futures, latches, semaphores and atomics.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/futex.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

long futex(Thread& self, const std::array<long, 6>& arguments) {
  const auto* word = reinterpret_cast<const std::uint32_t*>(arguments[0]);
  const auto operation = static_cast<int>(arguments[1]);
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const auto* time = reinterpret_cast<const timespec*>(arguments[3]);
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return through_errno(futex_wait(
          self, word, value,
          time != nullptr ? saturating_add(self.run.now(), std::max(nanos_of(*time), Nanos{0}))
                          : never));
    case FUTEX_WAIT_BITSET:
      return through_errno(futex_wait(
          self, word, value, time != nullptr ? virtual_time(self.run, clock, *time) : never));
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return futex_wake(self, word, value);
    default:
      give_up(self, "futex, for an operation other than wait and wake");
  }
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  std::array<long, 6> arguments{};
  std::va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  if (number == SYS_gettid) return gettid();
  if (const Call call; call && number == SYS_futex) return futex(*call, arguments);
  return HEDDLE_REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                              arguments[4], arguments[5]);
}
