#include "plain/probe.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "plain/raw_system_call.hpp"
#include "plain/watchdog.hpp"

namespace heddle::detail::plain {
namespace {

/// Whether the program has set a timer that is yet to send its signal.
bool expects_timer_signal() {
  for (const int kind : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
    itimerval left{};
    raw_system_call(SYS_getitimer, kind, &left);
    if (timerisset(&left.it_value)) return true;
  }
  // Linux numbers the timers of a process in order.
  constexpr int timers_tried = 32;
  for (int later = 1; later <= timers_tried; ++later) {
    itimerspec left{};
    raw_system_call(SYS_timer_gettime, Watchdog::latest_timer() + later, &left);
    if (left.it_value.tv_sec != 0 || left.it_value.tv_nsec != 0) return true;
  }
  return false;
}

/// Whether a writable mapping, other than heddle's own, may be shared with another process.
bool may_share_memory() {
  const long maps = raw_system_call(SYS_open, "/proc/self/maps", O_RDONLY);
  bool shares = maps < 0;
  std::array<char, 4096> chunk;
  std::array<char, 128> start;  // Of the current line.
  std::size_t length = 0;
  for (long got = 0; (got = raw_system_call(SYS_read, maps, chunk.data(), chunk.size())) > 0;) {
    for (const char letter : std::string_view(chunk.data(), static_cast<std::size_t>(got))) {
      if (length < start.size()) start[length++] = letter;
      if (letter != '\n') continue;
      const std::string_view line(start.data(), std::exchange(length, 0));
      const std::string_view rights = line.substr(line.find(' ') + 1, 4);
      shares |= rights[1] == 'w' && rights[3] == 's' &&
                line.find("heddle-heartbeat") == std::string_view::npos;
    }
  }
  raw_system_call(SYS_close, maps);
  return shares;
}

/// Lets through only what manages the process's own memory, and writing to the standard streams.
bool forbid_system_calls() {
  std::array<sock_filter, 64> filter{};
  unsigned short size = 0;
  const auto add = [&](int code, std::uint32_t operand, std::uint8_t skip_if_not = 0) {
    filter[size++] = {static_cast<std::uint16_t>(code), 0, skip_if_not, operand};
  };
  const auto load = [&](std::size_t offset) {
    add(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset));
  };
  const auto allow_if = [&](int comparison, std::uint32_t value) {
    add(BPF_JMP | comparison, value, 1);
    add(BPF_RET, SECCOMP_RET_ALLOW);
  };
  const auto allow_with_argument = [&](std::uint32_t call, std::size_t index, int comparison,
                                       std::uint32_t value) {
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JEQ, call, 3);
    load(offsetof(seccomp_data, args) + index * sizeof(std::uint64_t));
    allow_if(comparison, value);
  };
  load(offsetof(seccomp_data, arch));
  filter[size++] = {BPF_JMP | BPF_JEQ, 1, 0, AUDIT_ARCH_X86_64};
  add(BPF_RET, SECCOMP_RET_TRAP);
  load(offsetof(seccomp_data, nr));
  for (const std::uint32_t call : {SYS_exit_group, SYS_rt_sigreturn, SYS_arch_prctl, SYS_brk,
                                   SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise})
    allow_if(BPF_JEQ, call);
  allow_with_argument(SYS_mmap, 3, BPF_JSET, MAP_ANONYMOUS);
  for (const std::uint32_t stream : {STDOUT_FILENO, STDERR_FILENO}) {
    allow_with_argument(SYS_write, 0, BPF_JEQ, stream);
    allow_with_argument(SYS_writev, 0, BPF_JEQ, stream);
  }
  add(BPF_RET, SECCOMP_RET_TRAP);
  const sock_fprog program{size, filter.data()};
  return raw_system_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
         raw_system_call(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/// Unlike any that a program is likely to end with.
int exit_status_for(ProbeFinding finding) { return 173 + static_cast<int>(finding); }

void end_probe_on_signal(int /*signal*/) { end_probe(ProbeFinding::none); }

void confine_probe(void (*on_trap)(int, siginfo_t*, void*)) {
  raw_system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = end_probe_on_signal;
  for (const int signal : {SIGSYS, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF})
    sigaction(signal, &action, nullptr);
  action.sa_flags |= SA_SIGINFO;
  action.sa_sigaction = on_trap;
  if (on_trap != nullptr) sigaction(SIGTRAP, &action, nullptr);
  const std::uint64_t no_signals = 0;
  raw_system_call(SYS_rt_sigprocmask, SIG_SETMASK, &no_signals, 0, sizeof no_signals);
  // Each kind of probe has a budget of its own, but code that heddle cannot see may escape that.
  const itimerval most_time{{}, {5, 0}};
  raw_system_call(SYS_setitimer, ITIMER_PROF, &most_time);

  const long nowhere = raw_system_call(SYS_open, "/dev/null", O_WRONLY);
  if (raw_system_call(SYS_dup2, nowhere, STDOUT_FILENO) < 0 ||
      raw_system_call(SYS_dup2, nowhere, STDERR_FILENO) < 0 || may_share_memory() ||
      !forbid_system_calls())
    end_probe(ProbeFinding::none);
}

int wait_for_probe(long probe, const Observers* heartbeat) {
  constexpr long longest_pause = 20'000'000;
  int status = 0;
  for (timespec pause{0, 100'000};
       raw_system_call(SYS_wait4, probe, &status, WNOHANG | __WALL) == 0;
       pause.tv_nsec = std::min(pause.tv_nsec * 5 / 4, longest_pause)) {
    raw_system_call(SYS_nanosleep, &pause);
    if (heartbeat != nullptr && pause.tv_nsec == longest_pause) heartbeat->checkpoint();
  }
  return status;
}

}  // namespace

std::optional<ProbeFinding> split_off_probe(const Observers* heartbeat,
                                            void (*on_trap)(int, siginfo_t*, void*)) {
  constexpr int most_kills = 8;
  if (expects_timer_signal()) return ProbeFinding::none;
  // A probe handles the signals that it can cause, so one that kills it has come from outside.
  for (int kills = 0; kills < most_kills; ++kills) {
    // Unlike fork, this runs no handler of the program's, and sends it no SIGCHLD.
    const long probe = raw_system_call(SYS_clone, CLONE_UNTRACED);
    if (probe < 0) break;
    if (probe == 0) {
      confine_probe(on_trap);
      return std::nullopt;
    }
    const int status = wait_for_probe(probe, heartbeat);
    if (!WIFEXITED(status)) continue;
    for (const auto finding : {ProbeFinding::repeats, ProbeFinding::repeats_behind_timers}) {
      if (WEXITSTATUS(status) == exit_status_for(finding)) return finding;
    }
    break;
  }
  return ProbeFinding::none;
}

void end_probe(ProbeFinding finding) {
  raw_system_call(SYS_exit_group, exit_status_for(finding));
  std::abort();
}

}  // namespace heddle::detail::plain
