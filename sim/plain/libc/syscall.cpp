// `syscall`. Futexes have no other door, and libraries use it to get round other replacements.
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timex.h>
#include <unistd.h>

#include <cstdarg>
#include <type_traits>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/futex.hpp"
#include "plain/time_stamp_counter.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// An argument of a system call, which becomes whatever the function that it is passed to takes.
struct Register {
  template <class T>
  operator T() const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(value);
    } else {
      return static_cast<T>(value);
    }
  }
  long value;
};
using Registers = std::array<Register, 6>;

/// Changes `word` as `FUTEX_WAKE_OP` asks. Whether its old value meets the condition.
std::optional<bool> change_futex_word(std::uint32_t& word, std::uint32_t code) {
  const auto signed_field = [&](int shift) {
    return static_cast<std::int32_t>(code << (20 - shift)) >> 20;
  };
  auto operand = static_cast<std::uint32_t>(signed_field(12));
  if ((code >> 28 & FUTEX_OP_OPARG_SHIFT) != 0) operand = 1U << (operand & 31);
  const std::array results{operand, word + operand, word | operand, word & ~operand,
                           word ^ operand};
  const auto old = static_cast<std::int32_t>(word);
  const std::int32_t other = signed_field(0);
  const std::array tests{old == other, old != other,  (old < other),
                         old <= other, (old > other), old >= other};
  if ((code >> 28 & 7) >= results.size() || (code >> 24 & 15) >= tests.size()) return std::nullopt;
  word = results[code >> 28 & 7];
  return tests[code >> 24 & 15];
}

long futex_call(Thread& self, std::uint32_t* word, int operation, int value, Register fourth,
                std::uint32_t* other, std::uint32_t last) {
  if (reinterpret_cast<std::uintptr_t>(word) % sizeof *word != 0) return through_errno(EINVAL);
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const auto expected = static_cast<std::uint32_t>(value);
  const int other_count = fourth;
  switch (const int command = operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return through_errno(
          futex_wait(self, word, expected, any_futex_bit, expiry_after(self, fourth)));
    case FUTEX_WAIT_BITSET:
      if (const timespec* time = fourth; time != nullptr && time->tv_sec < 0)
        return through_errno(EINVAL);
      return through_errno(futex_wait(self, word, expected, last, expiry_at(self, clock, fourth)));
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      if (command == FUTEX_WAKE_BITSET && last == 0) return through_errno(EINVAL);
      begin_futex_wake(self, word);
      return futex_wake(self, word, command == FUTEX_WAKE ? any_futex_bit : last,
                        std::max(value, 1));
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: {
      if (value < 0 || other_count < 0) return through_errno(EINVAL);
      begin_futex_wake(self, word);
      if (command == FUTEX_CMP_REQUEUE && *word != last) return through_errno(EAGAIN);
      const int woken = futex_wake(self, word, any_futex_bit, value);
      return woken + futex_requeue(self, word, other, other_count);
    }
    case FUTEX_WAKE_OP: {
      begin_futex_wake(self, word);
      const std::optional<bool> wakes_other = change_futex_word(*other, last);
      if (!wakes_other) return through_errno(ENOSYS);
      const int woken = futex_wake(self, word, any_futex_bit, std::max(value, 1));
      return woken +
             futex_wake(self, other, any_futex_bit, *wakes_other ? std::max(other_count, 1) : 0);
    }
    default:
      give_up(self, "futex, for a lock that inherits priorities");
  }
}

/// Nothing for a call that is not simulated.
std::optional<long> simulate_system_call(long number, const Registers& arguments) {
  const auto [a, b, c, d, e, f] = arguments;
  switch (number) {
    case SYS_futex:
      return futex_call(*Call(), a, b, c, d, e, f);
    case SYS_gettid:
      return gettid();
    case SYS_sched_yield:
      return sched_yield();
    case SYS_getcpu:
      return getcpu(a, b);
    case SYS_sched_getaffinity:
      // Linux tells how many bytes it has filled.
      return sched_getaffinity(a, b, c) == 0 ? std::min(b.value, long{sizeof(cpu_set_t)}) : -1;
    case SYS_sched_setaffinity:
      return sched_setaffinity(a, b, c);
    case SYS_getrandom:
      return getrandom(a, b, c);
    case SYS_clock_gettime:
      return clock_gettime(a, b);
    case SYS_gettimeofday:
      return gettimeofday(a, b);
    case SYS_time:
      return time(a);
    case SYS_nanosleep:
      return nanosleep(a, b);
    case SYS_clock_nanosleep:
      return through_errno(clock_nanosleep(a, b, c, d));
    case SYS_clock_settime:
      return clock_settime(a, b);
    case SYS_settimeofday:
      return settimeofday(a, b);
    case SYS_adjtimex:
      return adjtimex(a);
    case SYS_clock_adjtime:
      return clock_adjtime(a, b);
    case SYS_mmap:
      return reinterpret_cast<long>(mmap(a, b, c, d, e, f));
    case SYS_munmap:
      return munmap(a, b);
    case SYS_execve:
    case SYS_execveat:
      free_time_stamp_counter();
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  Registers arguments{};
  std::va_list list;
  va_start(list, number);
  for (Register& argument : arguments) argument = {va_arg(list, long)};
  va_end(list);
  if (Call()) {
    if (const std::optional<long> result = simulate_system_call(number, arguments)) return *result;
  }
  const auto [a, b, c, d, e, f] = arguments;
  return HEDDLE_REAL(syscall)(number, a.value, b.value, c.value, d.value, e.value, f.value);
}
