#include "plain/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/duration_text.hpp"
#include "kernel/no_verdict.hpp"
#include "kernel/waiting.hpp"
#include "plain/endless_loop.hpp"
#include "plain/raw_system_call.hpp"
#include "plain/runtime.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {
namespace {

constexpr long tick = 100'000'000;
/// For when there is something to do that needs a tick to land in the program's own code.
constexpr long quick_tick = 1'000'000;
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

Nanos processor_time_of_thread() {
  timespec used{};
  raw_system_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1'000'000'000 + used.tv_nsec;
}

/// An interrupted system call is about to be made again, with its number back in place.
bool has_interrupted_a_call(const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  return registers[REG_RCX] == registers[REG_RIP] + 2 &&
         std::memcmp(reinterpret_cast<const void*>(registers[REG_RIP]), "\x0f\x05", 2) == 0;
}

int loop_signal() { return SIGRTMAX - 4; }

/// Whether a signal is pending for a thread that takes no steps, or would come `within` that time.
bool awaits_signal(const Thread& self, Nanos within) {
  const OperatingSystem* system = self.host->system;
  const Nanos time = system != nullptr ? system->next_signal_time() : never;
  return self.has_signal || (time != never && time - self.run.now() <= within);
}

void sleep_until_signal(int /*signal*/) {
  Thread& self = *this_thread;
  if (const Call call; !self.has_signal) {
    const Waiting waiting(self, {self.host->system->next_signal_time()}, Op::sleep, true);
    sleep_until(self.run, waiting.deadline);
    self.wait_was_cut = false;
  }
  run_signal_handlers(self);
}

/// Has the thread sleep in its loop, on its own stack, as soon as the tick's handler has returned.
void interrupt_loop() {
  struct sigaction action {};
  action.sa_handler = sleep_until_signal;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigaction(loop_signal(), &action, nullptr);
  const std::uint64_t blocked = signal_bit(loop_signal());
  raw_system_call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, 0, sizeof blocked);
  raw_system_call(SYS_tgkill, raw_system_call(SYS_getpid), raw_system_call(SYS_gettid),
                  loop_signal());
}

}  // namespace

Watchdog::Watchdog(HangLimit limit) : limit_(limit) {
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
  event._sigev_un._tid = static_cast<pid_t>(raw_system_call(SYS_gettid));
  timer_ = -1;

  if (raw_system_call(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer_) != 0) return;
  latest_timer_ = timer_;
  tick_next_after(tick);
}

Watchdog::~Watchdog() {
  if (timer_ >= 0) raw_system_call(SYS_timer_delete, timer_);
}

void Watchdog::tick_next_after(long nanoseconds) const {
  const itimerspec every{{0, tick}, {0, nanoseconds}};
  raw_system_call(SYS_timer_settime, timer_, 0, &every);
}

void Watchdog::on_tick(int /*signal*/, siginfo_t* info, void* context) {
  if (this_thread == nullptr || info->si_code != SI_TIMER) return;
  auto& watchdog = *static_cast<Watchdog*>(info->si_value.sival_ptr);
  if (watchdog.inspecting_.exchange(true)) return;
  Thread& self = *this_thread;
  const bool was_in_runtime = std::exchange(self.in_runtime, true);
  watchdog.inspect(self, *static_cast<ucontext_t*>(context), !was_in_runtime && !writing_to_parent);
  self.in_runtime = was_in_runtime;
  watchdog.inspecting_ = false;
}

void Watchdog::inspect(Thread& self, ucontext_t& context, bool in_program) {
  const Nanos now = processor_time_of_thread();
  if (stretch_.run != self.run.id() || stretch_.step != self.run.steps())
    stretch_ = {self.run.id(), self.run.steps(), now, now, tick / 2};

  // A tick can find any call in progress, but only a blocked one leaves the processor idle.
  constexpr Nanos cost_of_a_tick = 2'000'000;
  const bool was_idle = now - std::exchange(stretch_.last_tick, now) < cost_of_a_tick;
  const bool in_call = has_interrupted_a_call(context);
  stretch_.ticks_blocked = in_program && in_call && was_idle ? stretch_.ticks_blocked + 1 : 0;
  if (stretch_.ticks_blocked == longest_block) {
    inspecting_ = false;
    give_up(self, system_call_name(context.uc_mcontext.gregs[REG_RAX]) + " and blocked there");
  }

  const Nanos length = now - stretch_.began;
  if (length < std::min(stretch_.next_probe, limit_.after)) return;
  if (!in_program) {
    if (!in_call) tick_next_after(quick_tick);
    return;
  }
  // An instruction takes up to 50 microseconds to follow, so this costs a few percent.
  constexpr Nanos time_for_an_instruction = 2'000'000;
  const auto instructions =
      static_cast<std::size_t>(std::clamp<Nanos>(length / time_for_an_instruction, 512, 65'536));
  const std::optional<bool> is_endless = is_in_endless_loop(self, context, instructions);
  if (!is_endless) return;
  stretch_.next_probe = 2 * length;
  if (awaits_signal(self, *is_endless ? never : length)) return interrupt_loop();
  if (*is_endless || length >= limit_.after) end_stretch(self, *is_endless);
}

void Watchdog::end_stretch(Thread& self, bool is_endless) {
  inspecting_ = false;
  if (self.cancel.asynchronous && self.cancel.enabled)
    stop_without_verdict(self.run, describe_uncancellable(self));
  if (is_endless) {
    crash(self.run, "hang",
          self.task.name + " is in an endless loop, and never reaches a scheduling point");
  }
  std::string message = fmt::format(
      "{} ran for {} without reaching a scheduling point; if that is meant, raise --hang-after",
      self.task.name, duration_text(limit_.after));
  if (limit_.fails) crash(self.run, "hang", std::move(message));
  stop_without_verdict(self.run, std::move(message));
}

}  // namespace heddle::detail::plain
