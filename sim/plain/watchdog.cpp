#include "plain/watchdog.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>

#include "kernel/failure.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain {
namespace {

constexpr long tick = 100'000'000;
constexpr Nanos longest_stretch = 2'000'000'000;
constexpr int longest_block = 5;

int tick_signal() { return SIGRTMAX - 3; }

std::string system_call_name(long long number) {
  constexpr auto names = std::to_array<std::pair<long long, const char*>>({{SYS_read, "read"},
                                                                           {SYS_readv, "readv"},
                                                                           {SYS_write, "write"},
                                                                           {SYS_writev, "writev"},
                                                                           {SYS_openat, "open"},
                                                                           {SYS_sendto, "send"},
                                                                           {SYS_sendmsg, "sendmsg"},
                                                                           {SYS_recvfrom, "recv"},
                                                                           {SYS_recvmsg, "recvmsg"},
                                                                           {SYS_connect, "connect"},
                                                                           {SYS_wait4, "wait"},
                                                                           {SYS_waitid, "waitid"},
                                                                           {SYS_flock, "flock"},
                                                                           {SYS_fcntl, "fcntl"},
                                                                           {SYS_futex, "futex"}});
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return fmt::format("system call {}", number);
}

}  // namespace

Watchdog::Watchdog() : read_clock_(HEDDLE_REAL(clock_gettime)) {
  struct sigaction action {};
  action.sa_sigaction = on_tick;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(tick_signal(), &action, nullptr);
}

void Watchdog::start() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = tick_signal();
  event.sigev_value.sival_ptr = this;
  event._sigev_un._tid = HEDDLE_REAL(gettid)();
  running_ = timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
  const itimerspec every{{0, tick}, {0, tick}};
  if (running_) timer_settime(timer_, 0, &every, nullptr);
}

Watchdog::~Watchdog() {
  if (running_) timer_delete(timer_);
}

void Watchdog::on_tick(int /*signal*/, siginfo_t* info, void* context) {
  if (this_thread == nullptr || info->si_code != SI_TIMER) return;
  static_cast<Watchdog*>(info->si_value.sival_ptr)
      ->inspect(*static_cast<const ucontext_t*>(context));
}

void Watchdog::inspect(const ucontext_t& context) {
  Thread& self = *this_thread;
  const bool was_in_runtime = std::exchange(self.in_runtime, true);
  timespec used{};
  read_clock_(CLOCK_THREAD_CPUTIME_ID, &used);
  const Nanos now = used.tv_sec * 1'000'000'000 + used.tv_nsec;
  if (std::exchange(run_, self.run.id()) != self.run.id() || step_ != self.run.steps()) {
    step_ = self.run.steps();
    since_ = now;
    ticks_blocked_ = 0;
  }
  // An interrupted system call is about to be made again, with its number back in place.
  const greg_t* registers = context.uc_mcontext.gregs;
  const bool blocked =
      std::memcmp(reinterpret_cast<const void*>(registers[REG_RIP]), "\x0f\x05", 2) == 0;
  ticks_blocked_ = blocked && !was_in_runtime ? ticks_blocked_ + 1 : 0;
  if (ticks_blocked_ == longest_block)
    give_up(self, system_call_name(registers[REG_RAX]) + " and blocked there");
  if (now - since_ > longest_stretch && !was_in_runtime) {
    crash(self.run, "hang",
          fmt::format("{} ran for {} s without reaching a scheduling point", self.task.name,
                      longest_stretch / 1'000'000'000));
  }
  self.in_runtime = was_in_runtime;
}

}  // namespace heddle::detail::plain
