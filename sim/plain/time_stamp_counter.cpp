#include "plain/time_stamp_counter.hpp"

#include <sys/prctl.h>
#include <ucontext.h>
#include <x86intrin.h>

#include <cstring>

#include "plain/clocks.hpp"
#include "plain/raw_system_call.hpp"
#include "plain/real.hpp"

namespace heddle::detail::plain {
namespace {

struct CounterTrap {
  bool is_set = false;
  std::uint64_t readings = 0;
  struct sigaction behind {};
} counter_trap;

void set_counter_mode(int mode) { HEDDLE_REAL(prctl)(PR_SET_TSC, mode, 0, 0, 0); }

std::uint64_t read_counter() {
  const Thread* self = this_thread;
  if (self == nullptr || self->in_runtime) {
    set_counter_mode(PR_TSC_ENABLE);
    const std::uint64_t real = __rdtsc();
    set_counter_mode(PR_TSC_SIGSEGV);
    return real;
  }
  // A reading is no step, so a loop that waits for the counter must move it by itself.
  constexpr std::uint64_t cycles_per_nanosecond = 2;
  constexpr std::uint64_t cycles_per_reading = 2000;
  return static_cast<std::uint64_t>(uptime(*self)) * cycles_per_nanosecond +
         ++counter_trap.readings * cycles_per_reading;
}

void pass_signal_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction action = counter_trap.behind;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    free_time_stamp_counter();
    raise(signal);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) counter_trap.behind = {};
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(signal, info, context)
                                      : action.sa_handler(signal);
}

void on_counter_trap(int signal, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  constexpr greg_t protection_fault = 13;
  const auto* code = reinterpret_cast<const unsigned char*>(registers[REG_RIP]);
  // After a jump to a wild address, there is no instruction to read.
  const bool is_privileged = info->si_code == SI_KERNEL &&
                             registers[REG_TRAPNO] == protection_fault &&
                             registers[REG_RIP] >> 47 == 0 && code[0] == 0x0f;
  const bool is_rdtscp = is_privileged && code[1] == 0x01 && code[2] == 0xf9;
  const bool is_rdtsc = is_privileged && code[1] == 0x31;
  if (!is_rdtsc && !is_rdtscp) return pass_signal_on(signal, info, context);
  const std::uint64_t cycles = read_counter();
  registers[REG_RAX] = static_cast<greg_t>(cycles & UINT32_MAX);
  registers[REG_RDX] = static_cast<greg_t>(cycles >> 32);
  if (is_rdtscp) registers[REG_RCX] = 0;
  registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

}  // namespace

void trap_time_stamp_counter() {
  struct sigaction action {};
  action.sa_sigaction = on_counter_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  HEDDLE_REAL(sigaction)(SIGSEGV, &action, &counter_trap.behind);
  counter_trap.is_set = true;
  counter_trap.readings = 0;
  set_counter_mode(PR_TSC_SIGSEGV);
}

void free_time_stamp_counter() {
  if (!std::exchange(counter_trap.is_set, false)) return;
  note_unseen_change();
  set_counter_mode(PR_TSC_ENABLE);
  HEDDLE_REAL(sigaction)(SIGSEGV, &counter_trap.behind, nullptr);
}

struct sigaction* action_behind_trap() {
  return counter_trap.is_set ? &counter_trap.behind : nullptr;
}

}  // namespace heddle::detail::plain
