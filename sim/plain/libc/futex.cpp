// `syscall`, through which libstdc++ waits on futures, latches, semaphores and atomics.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

long fail_with(int error) {
  errno = error;
  return -1;
}

long futex_wait(const Call& call, const std::uint32_t* word, std::uint32_t expected,
                Nanos deadline) {
  Sync& sync = call->sync_at(word, "atomic");
  call->kernel.step(sync.object, Op::watch);
  if (*word != expected) return fail_with(EAGAIN);
  call.self->futex = word;
  const Wake wake = call->kernel.wait_in(sync.waiters, sync.object, Op::changed, deadline);
  call.self->futex = nullptr;
  return wake == Wake::opened ? 0 : fail_with(ETIMEDOUT);
}

long futex_wake(const Call& call, const std::uint32_t* word, std::uint32_t most) {
  Kernel& kernel = call->kernel;
  Sync& sync = call->sync_at(word, "atomic");
  kernel.step(sync.object, Op::notify);
  long woken = 0;
  for (; woken < most && !sync.waiters.empty(); ++woken)
    kernel.notify(*kernel.take_waiter(sync.waiters, most < INT_MAX));
  return woken;
}

long futex(const Call& call, const std::array<long, 6>& arguments) {
  const auto* word = reinterpret_cast<const std::uint32_t*>(arguments[0]);
  const auto operation = static_cast<int>(arguments[1]);
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const auto* time = reinterpret_cast<const timespec*>(arguments[3]);
  Kernel& kernel = call->kernel;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(
          call, word, value,
          time != nullptr ? saturating_add(kernel.now(), kernel_time(kernel, CLOCK_REALTIME, *time))
                          : never);
    case FUTEX_WAIT_BITSET: {
      const clockid_t clock =
          (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
      return futex_wait(call, word, value,
                        time != nullptr ? kernel_time(kernel, clock, *time) : never);
    }
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return futex_wake(call, word, value);
    default:
      call->give_up("futex, for an operation other than wait and wake");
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
  if (const Call call; call && number == SYS_futex) return futex(call, arguments);
  return HEDDLE_REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                              arguments[4], arguments[5]);
}
