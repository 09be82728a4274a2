// Sending signals, waiting for them, and the timers that send them.
#include <fmt/format.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cstring>

#include "plain/os/calls.hpp"
#include "plain/raw_system_call.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain::os {

namespace {

/// `thread` is the system's number of the target, or 0 for the process.
long send_signal(SystemCall& call, pid_t thread, Signals::Signal signal) {
  if (signal.number < 0 || signal.number >= NSIG) return -EINVAL;
  // The C library asks Linux for the number of the caller.
  if (thread == raw_system_call(SYS_gettid) && !call.names_simulated_thread)
    thread = system_id_of(call.self);
  if (is_real_signal(signal.number)) {
    const Thread* target = thread_with_system_id(call.self, thread);
    if (call.names_simulated_thread && target != &call.self)
      call.refuse("to send another thread the signal of a fault");
    return pass_on;
  }
  call.begin();
  Thread* target = thread != 0 ? thread_with_system_id(call.self, thread) : nullptr;
  if (thread != 0 && target == nullptr) return -ESRCH;
  if (signal.number == 0) return 0;
  call.tell([&] {
    return name_of_signal(signal.number) + (target != nullptr ? " to " + target->task.name : "");
  });
  call.machine.signals.send(signal, target);
  return 0;
}

itimerspec precise(const itimerval& time) {
  return {{time.it_interval.tv_sec, time.it_interval.tv_usec * 1000},
          {time.it_value.tv_sec, time.it_value.tv_usec * 1000}};
}

SignalTimer* timer_numbered(SystemCall& call, int id) {
  const auto found = call.machine.timers.find(id);
  return found != call.machine.timers.end() ? &found->second : nullptr;
}

long set_timer(SystemCall& call, SignalTimer& timer, bool is_absolute, const itimerspec& setting) {
  const std::optional<Schedule> schedule =
      Schedule::of(call.self, timer.clock, is_absolute, setting);
  if (schedule) call.machine.signals.order_before_timers(call.self);
  if (schedule) timer.set(*schedule);
  return schedule ? 0 : -EINVAL;
}

/// Above the numbers that Linux gives to timers of processor time, which stay real.
constexpr int first_timer_id = 1 << 20;

}  // namespace

void use_mask_for_call(SystemCall& call, const std::uint64_t* mask) {
  if (mask == nullptr) return;
  call.earlier_mask = std::exchange(call.self.heritage.blocked_signals, signal_set_of(*mask));
  call.machine.signals.on_mask_change(call.self);
}

// The program is taken to be alone in its group, which really holds heddle too.
long calls::kill(SystemCall& call, pid_t process, int number) {
  if (process != 0 && process != getpid() && process != -getpgrp()) return pass_on;
  if (process <= 0 && is_real_signal(number)) call.refuse("on its process group");
  return send_signal(call, 0, {number});
}

long calls::tkill(SystemCall& call, pid_t thread, int number) {
  return thread <= 0 ? -EINVAL : send_signal(call, thread, {number, SI_TKILL});
}

long calls::tgkill(SystemCall& call, pid_t process, pid_t thread, int number) {
  return process != getpid() ? pass_on : tkill(call, thread, number);
}

long calls::rt_sigqueueinfo(SystemCall& call, pid_t process, int number, const siginfo_t* info) {
  return rt_tgsigqueueinfo(call, process, 0, number, info);
}

long calls::rt_tgsigqueueinfo(SystemCall& call, pid_t process, pid_t thread, int number,
                              const siginfo_t* info) {
  return process != getpid() || info == nullptr
             ? pass_on
             : send_signal(call, thread, {number, info->si_code, info->si_value});
}

long calls::rt_sigpending(SystemCall& call, std::uint64_t* set) {
  if (set == nullptr) return -EFAULT;
  call.begin();
  call.only_looked = true;
  *set = bits_of(call.machine.signals.pending_for(call.self)) &
         bits_of(call.self.heritage.blocked_signals);
  return 0;
}

long calls::rt_sigtimedwait(SystemCall& call, const std::uint64_t* set, siginfo_t* info,
                            const timespec* timeout) {
  if (set == nullptr) return -EFAULT;
  if (!expiry_after(call.self, timeout).is_valid) return -EINVAL;
  call.begin();
  const sigset_t wanted = signal_set_of(*set);
  const Nanos deadline = expiry_after(call.self, timeout).time;
  Waiter waiter;
  waiter.watch(call.machine.signals.arrivals(), readable);
  for (;;) {
    if (const std::optional<siginfo_t> taken = call.machine.signals.take(call.self, wanted)) {
      if (info != nullptr) *info = *taken;
      call.tell([&] { return "-> " + name_of_signal(taken->si_signo); });
      return taken->si_signo;
    }
    if (const long stop = call.wait(waiter, deadline); stop != 0)
      return stop == -ETIMEDOUT ? -EAGAIN : -EINTR;
  }
}

long calls::rt_sigsuspend(SystemCall& call, const std::uint64_t* mask) {
  call.begin();
  use_mask_for_call(call, mask);
  Waiter waiter;
  while (call.wait(waiter, never) == 0) {
  }
  return -EINTR;
}

long calls::pause(SystemCall& call) { return rt_sigsuspend(call, nullptr); }

long calls::signalfd(SystemCall& call, int descriptor, const std::uint64_t* set) {
  return signalfd4(call, descriptor, set, sizeof *set, 0);
}

long calls::signalfd4(SystemCall& call, int descriptor, const std::uint64_t* set,
                      std::size_t /*size*/, int flags) {
  if (set == nullptr || (flags & ~(SFD_CLOEXEC | SFD_NONBLOCK)) != 0) return -EINVAL;
  call.begin();
  DescriptorTable& table = call.machine.descriptors;
  const long number = descriptor == -1
                          ? table.add(make<SignalFile>(call.machine.signals, flags), flags)
                          : descriptor;
  if (descriptor == -1 && number < 0) return number;
  File* file = table.find(static_cast<int>(number));
  auto* signals = dynamic_cast<SignalFile*>(file);
  if (signals == nullptr) return file != nullptr || is_really_open(descriptor) ? -EINVAL : -EBADF;
  signals->set = signal_set_of(*set);
  signals->notify(readable);
  return number;
}

long calls::alarm(SystemCall& call, unsigned seconds) {
  const itimerval setting{{}, {seconds, 0}};
  itimerval old{};
  setitimer(call, ITIMER_REAL, &setting, &old);
  // It rounds, but never down to 0, which means that there was none.
  const auto [whole, rest] = old.it_value;
  return whole + (rest >= 500'000 || (whole == 0 && rest != 0) ? 1 : 0);
}

long calls::setitimer(SystemCall& call, int which, const itimerval* setting, itimerval* old) {
  itimerval before{};
  if (const long refusal = getitimer(call, which, &before); refusal != 0) return refusal;
  const long result = set_timer(call, call.machine.alarm, false,
                                precise(setting != nullptr ? *setting : itimerval{}));
  if (old != nullptr) *old = before;
  return result;
}

long calls::getitimer(SystemCall& call, int which, itimerval* setting) {
  if (which != ITIMER_REAL || setting == nullptr) return pass_on;
  call.begin();
  const auto [interval, value] = call.machine.alarm.schedule().left_for(call.self);
  *setting = {{interval.tv_sec, interval.tv_nsec / 1000}, {value.tv_sec, value.tv_nsec / 1000}};
  return 0;
}

long calls::timer_create(SystemCall& call, clockid_t clock, const sigevent* event, int* id) {
  if (!can_time_waits(clock) && clock != CLOCK_BOOTTIME) return pass_on;
  const int how = event != nullptr ? event->sigev_notify : SIGEV_SIGNAL;
  const int number = how == SIGEV_NONE ? 0 : event != nullptr ? event->sigev_signo : SIGALRM;
  if (id == nullptr ||
      (how != SIGEV_NONE && (number <= 0 || number >= NSIG || is_real_signal(number))))
    return pass_on;
  call.begin();
  *id = first_timer_id + call.machine.timers_made++;
  call.machine.timers.try_emplace(
      *id, call.machine.signals,
      Signals::Signal{number, SI_TIMER, event != nullptr ? event->sigev_value : sigval{*id}}, clock,
      how == SIGEV_THREAD_ID ? event->_sigev_un._tid : 0);
  return 0;
}

long calls::timer_settime(SystemCall& call, int id, int flags, const itimerspec* setting,
                          itimerspec* old) {
  itimerspec before{};
  if (const long refusal = timer_gettime(call, id, &before); refusal != 0) return refusal;
  if (setting == nullptr) return -EINVAL;
  const long result =
      set_timer(call, *timer_numbered(call, id), (flags & TIMER_ABSTIME) != 0, *setting);
  if (old != nullptr) *old = before;
  return result;
}

long calls::timer_gettime(SystemCall& call, int id, itimerspec* setting) {
  if (id < first_timer_id) return pass_on;
  call.begin();
  const SignalTimer* timer = timer_numbered(call, id);
  if (timer == nullptr || setting == nullptr) return timer == nullptr ? -EINVAL : -EFAULT;
  *setting = timer->schedule().left_for(call.self);
  return 0;
}

long calls::timer_getoverrun(SystemCall& call, int id) {
  itimerspec unused{};
  return timer_gettime(call, id, &unused);
}

long calls::timer_delete(SystemCall& call, int id) {
  if (id < first_timer_id) return pass_on;
  call.begin();
  return call.machine.timers.erase(id) != 0 ? 0 : -EINVAL;
}

}  // namespace heddle::detail::plain::os
