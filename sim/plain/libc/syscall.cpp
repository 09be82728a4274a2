// System calls that come by number: through `syscall`, which is the one door to futexes, or through
// the trap.
#include <fmt/format.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timex.h>
#include <unistd.h>

#include <cstdarg>
#include <type_traits>

#include "plain/clocks.hpp"
#include "plain/libc/mappings.hpp"
#include "plain/os/dispatch.hpp"
#include "plain/os/signals.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/sync/futex.hpp"
#include "plain/sync/threads.hpp"
#include "plain/time_stamp_counter.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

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
                std::uint32_t* other, std::uint32_t last, std::uintptr_t caller) {
  if (reinterpret_cast<std::uintptr_t>(word) % sizeof *word != 0) return through_errno(EINVAL);
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const auto expected = static_cast<std::uint32_t>(value);
  const int other_count = fourth;
  switch (const int command = operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return through_errno(
          futex_wait(self, word, expected, any_futex_bit, expiry_after(self, fourth), caller));
    case FUTEX_WAIT_BITSET:
      if (const timespec* time = fourth; time != nullptr && time->tv_sec < 0)
        return through_errno(EINVAL);
      return through_errno(
          futex_wait(self, word, expected, last, expiry_at(self, clock, fourth), caller));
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

long futex_with_signals(const Registers& arguments, std::uintptr_t caller) {
  long result = 0;
  const int error = with_signals(AfterSignal::fails, [&](Thread& /*self*/) {
    result = futex_call(*Call(), arguments[0], arguments[1], arguments[2], arguments[3],
                        arguments[4], arguments[5], caller);
    return result < 0 ? errno : 0;
  });
  return error != 0 ? through_errno(error) : result;
}

long change_kernel_mask(int how, const std::uint64_t* set, std::uint64_t* old) {
  const sigset_t wanted = os::signal_set_of(set != nullptr ? *set : 0);
  sigset_t before{};
  const int error = pthread_sigmask(how, set != nullptr ? &wanted : nullptr, &before);
  if (error == 0 && old != nullptr) *old = os::bits_of(before);
  return through_errno(error);
}

/// Nothing for a call that is not simulated.
std::optional<long> simulate_system_call(long number, const Registers& arguments,
                                         std::uintptr_t caller) {
  const auto [a, b, c, d, e, f] = arguments;
  switch (number) {
    case SYS_futex:
      return futex_with_signals(arguments, caller);
    case SYS_rt_sigprocmask:
      return change_kernel_mask(a, b, c);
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

bool is_in_c_library(std::uintptr_t pc) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(pc), &found) == 0 &&
         LoadedModule(found.dlfo_link_map).role() == ModuleRole::c_library;
}

bool is_in_loader(std::uintptr_t pc) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(pc), &found) == 0 &&
         reinterpret_cast<std::uintptr_t>(found.dlfo_map_start) == getauxval(AT_BASE);
}

/// Much that the C library does for itself happens only once in a process, and must take no steps.
/// Its locks need simulating only while another simulated thread may hold them or wait for them.
bool is_private_to_library(long number, const Registers& arguments) {
  if (number == SYS_rt_sigprocmask || number == SYS_nanosleep || number == SYS_clock_nanosleep)
    return false;
  if (number == SYS_mmap) return find_mapped_file(arguments[3], arguments[4]) == nullptr;
  if (number != SYS_futex) return true;
  const int command = arguments[1].as<int>() & FUTEX_CMD_MASK;
  if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
    return !os::is_any_call_within_library() &&
           std::ranges::none_of(this_thread->runtime.threads(), [](const Thread* thread) {
             return thread != nullptr && thread->futex_within_library != nullptr;
           });
  }
  return std::ranges::none_of(this_thread->runtime.threads(), [&](const Thread* thread) {
    return thread != nullptr && thread->futex_within_library == arguments[0].as<const void*>();
  });
}

std::optional<long> simulate_trapped_call(long number, const Registers& arguments,
                                          std::uintptr_t pc) {
  const bool is_from_library = is_in_c_library(pc);
  if (is_from_library && is_private_to_library(number, arguments)) return std::nullopt;
  Thread& self = *this_thread;
  if (is_from_library && number == SYS_futex) self.futex_within_library = arguments[0];
  const std::optional<long> result = simulate_system_call(number, arguments, pc);
  self.futex_within_library = nullptr;
  return result == -1 ? -errno : result;
}

int family_of_real_socket(int descriptor) {
  int family = AF_UNSPEC;
  socklen_t size = sizeof family;
  raw_system_call(SYS_getsockopt, descriptor, SOL_SOCKET, SO_DOMAIN, &family, &size);
  return family;
}

/// The C library asks local daemons about users and hosts, and tells one what to log. The program's
/// own `socket` and `poll` are replaced, and so do not come from there.
bool is_for_local_daemon(long number, const Registers& arguments) {
  if (number == SYS_socket) return arguments[0].as<int>() == AF_UNIX;
  return number == SYS_poll && arguments[1].as<nfds_t>() == 1 &&
         family_of_real_socket(arguments[0].as<const pollfd*>()->fd) == AF_UNIX;
}

/// It could reach a network.
bool connects_real_socket(long number, const Registers& arguments) {
  const int family = number == SYS_connect ? family_of_real_socket(arguments[0]) : AF_UNSPEC;
  return family == AF_INET || family == AF_INET6;
}

}  // namespace

long heddle::detail::plain::handle_trapped_call(long number, const Registers& arguments,
                                                std::uintptr_t pc) {
  const os::CallEntry& entry = os::entry_of_call(number);
  if (entry.treatment == os::Treatment::refused) {
    const Call call;
    give_up(*call, entry.name != nullptr ? entry.name : fmt::format("system call {}", number));
  }
  if (entry.treatment == os::Treatment::replaced) {
    if (const std::optional<long> result = simulate_trapped_call(number, arguments, pc))
      return *result;
  }
  if (!is_for_local_daemon(number, arguments) || !is_in_c_library(pc)) {
    const os::Entrance entrance{
        .is_within_library = true,
        .is_from_loader = this_thread->host->private_disk != 0 && is_in_loader(pc)};
    if (const long result = os::simulate(number, arguments, entrance); result != os::pass_on)
      return result;
    if (connects_real_socket(number, arguments))
      give_up(*Call(), "connect on a socket that was made outside the simulation");
  }
  return os::after_real_call(number, arguments, pass_trapped_call(number, arguments));
}

extern "C" long syscall(long number, ...) noexcept {
  Registers arguments{};
  std::va_list list;
  va_start(list, number);
  for (Register& argument : arguments) argument = {va_arg(list, long)};
  va_end(list);
  if (Call()) {
    const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    if (const std::optional<long> result = simulate_system_call(number, arguments, caller))
      return *result;
    if (number == SYS_socket) return socket(arguments[0], arguments[1], arguments[2]);
  }
  const auto [a, b, c, d, e, f] = arguments;
  return HEDDLE_REAL(syscall)(number, a.value, b.value, c.value, d.value, e.value, f.value);
}
