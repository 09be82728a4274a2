#include "plain/os/signals.hpp"

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>

#include "kernel/crash_guard.hpp"
#include "kernel/failure.hpp"
#include "plain/os/system_call.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain::os {

namespace {

constexpr int first_realtime_signal = 32;

class Arrivals final : public File {
 public:
  Arrivals() : File(O_RDONLY) {}
  Events readiness() override { return 0; }
  [[nodiscard]] std::string kind() const override { return "signals"; }
};

struct sigaction action_of(int number) {
  struct sigaction action {};
  HEDDLE_REAL(sigaction)(number, nullptr, &action);
  if (CrashGuard::is_own(action)) action = {};
  return action;
}

// A process that is stopped would be continued by whoever stopped it.
bool is_ignored(int number, const struct sigaction& action) {
  constexpr std::array harmless{SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU};
  return action.sa_handler == SIG_IGN ||
         (action.sa_handler == SIG_DFL && std::ranges::count(harmless, number) != 0);
}

bool blocks_signal(const Thread& thread, int number) {
  return has_signal(thread.heritage.blocked_signals, number);
}

bool is_alive(const Thread* thread) {
  return thread != nullptr && !thread->exited->open && !thread->is_ending;
}

}  // namespace

std::string name_of_signal(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

bool is_real_signal(int number) {
  constexpr std::array real{SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE, SIGILL,
                            SIGABRT, SIGTRAP, SIGSYS,  32,     33};
  return std::ranges::count(real, number) != 0;
}

File& Signals::arrivals() {
  if (!arrivals_) arrivals_ = make<Arrivals>();
  return *arrivals_;
}

void Signals::send(const Signal& signal, Thread* target) {
  const int number = signal.number;
  if (target != nullptr && !(is_own(target) && is_alive(target))) return;
  if (!signal.is_from_timer()) this_thread->release(order_);
  const auto is_same = [&](const Pending& other) {
    return other.signal.number == number &&
           (other.is_for_process ? target == nullptr : other.target == target) &&
           (number < first_realtime_signal ||
            (signal.code == SI_TIMER && other.signal.code == SI_TIMER));
  };
  if (std::ranges::any_of(pending_, is_same)) return;
  const Thread* first = target != nullptr ? target : first_thread();
  if (is_ignored(number, action_of(number)) && (first == nullptr || !blocks_signal(*first, number)))
    return;
  pending_.insert(std::ranges::find_if(
                      pending_, [&](const Pending& other) { return other.signal.number > number; }),
                  {signal, target, target == nullptr});
  choose_targets();
  arrivals().notify(readable);
  for (File* file : files) file->notify(readable);
}

const Thread* Signals::first_thread() const {
  const Thread* first = nullptr;
  for (const Thread* thread : runtime_.threads()) {
    if (is_own(thread) && (first == nullptr || thread->id < first->id)) first = thread;
  }
  return first;
}

// Linux prefers the first thread. One that waits for a lock could not run a handler here.
Thread* Signals::choose_target(int number) const {
  Thread* best = nullptr;
  const auto is_prompt = [](const Thread& thread) {
    return !thread.task.blocked() || thread.wait.ends_on_signal();
  };
  for (Thread* thread : runtime_.threads()) {
    if (!is_own(thread) || !is_alive(thread) || blocks_signal(*thread, number)) continue;
    if (best == nullptr || (!is_prompt(*best) && is_prompt(*thread))) best = thread;
  }
  return best;
}

void Signals::choose_targets() {
  Execution& run = this_thread->run;
  run.has_signals = false;
  for (Thread* thread : runtime_.threads()) {
    if (is_own(thread)) thread->has_signal = false;
    run.has_signals |= thread != nullptr && thread->has_signal;
  }
  for (Pending& each : pending_) {
    const auto takes_it = [&] {
      return is_alive(each.target) && !blocks_signal(*each.target, each.signal.number);
    };
    if (each.is_for_process && !takes_it()) each.target = choose_target(each.signal.number);
    if (!takes_it()) continue;
    each.target->has_signal = run.has_signals = true;
    cut_wait_for_signal(*each.target);
  }
  run.touch_everything();
  run.update_interception();
}

void Signals::on_mask_change(Thread& self) {
  if (pending_.empty()) return;
  if (self.is_ending)
    pending_.remove_if(
        [&](const Pending& each) { return !each.is_for_process && each.target == &self; });
  choose_targets();
}

std::optional<siginfo_t> Signals::take(Thread& self, const sigset_t& set) {
  const auto found = std::ranges::find_if(pending_, [&](const Pending& each) {
    return each.may_go_to(self) && has_signal(set, each.signal.number);
  });
  if (found == pending_.end()) return std::nullopt;
  siginfo_t info{};
  info.si_signo = found->signal.number;
  info.si_code = found->signal.code;
  info.si_value = found->signal.value;
  if (!found->signal.is_from_timer()) {
    info.si_pid = getpid();
    info.si_uid = getuid();
  }
  pending_.erase(found);
  self.acquire(order_);
  choose_targets();
  return info;
}

sigset_t Signals::pending_for(const Thread& self) const {
  std::uint64_t bits = 0;
  for (const Pending& each : pending_) {
    if (each.may_go_to(self)) bits |= signal_bit(each.signal.number);
  }
  return signal_set_of(bits);
}

bool Signals::run_handlers(Thread& self) {
  bool restarts = true;
  sigset_t& mask = self.heritage.blocked_signals;
  while (self.has_signal) {
    const sigset_t earlier = mask;
    struct sigaction action {};
    siginfo_t info{};
    {
      const Call call;
      info = take(self, signal_set_of(~bits_of(mask))).value_or(info);
      const int number = info.si_signo;
      action = action_of(number);
      if (is_ignored(number, action)) continue;
      if (action.sa_handler == SIG_DFL)
        crash(self.run, "crash",
              fmt::format("{} got {} ({})", self.task.name, name_of_signal(number),
                          strsignal(number)));
      if (self.run.recording()) self.run.journal->note("handles " + name_of_signal(number));
      const struct sigaction standard {};
      if ((action.sa_flags & SA_RESETHAND) != 0) HEDDLE_REAL(sigaction)(number, &standard, nullptr);
      const std::uint64_t own = (action.sa_flags & SA_NODEFER) != 0 ? 0 : signal_bit(number);
      mask = signal_set_of(bits_of(mask) | bits_of(action.sa_mask) | own);
      on_mask_change(self);
    }
    restarts &= (action.sa_flags & SA_RESTART) != 0;
    ucontext_t context{};
    context.uc_sigmask = earlier;
    action.sa_sigaction(info.si_signo, &info, &context);
    const Call call;
    mask = earlier;
    on_mask_change(self);
  }
  return restarts;
}

void SignalTimer::expire() {
  Schedule later = schedule_;
  later.pass(this_thread->run.now());
  set(later);
  Thread* target = thread_ != 0 ? thread_with_system_id(*this_thread, thread_) : nullptr;
  if (thread_ == 0 || target != nullptr) signals_.send(signal_, target);
}

Events SignalFile::readiness() {
  return (bits_of(signals_.pending_for(*this_thread)) & bits_of(set)) != 0 ? POLLIN : 0;
}

long SignalFile::read(SystemCall& call, Buffers& into) {
  if (into.left() < sizeof(signalfd_siginfo)) return -EINVAL;
  return call.retry(*this, readable, timeout_of(*this), [&]() -> long {
    while (into.left() >= sizeof(signalfd_siginfo)) {
      const std::optional<siginfo_t> info = signals_.take(call.self, set);
      if (!info) break;
      signalfd_siginfo record{};
      record.ssi_signo = static_cast<std::uint32_t>(info->si_signo);
      record.ssi_code = info->si_code;
      record.ssi_pid = static_cast<std::uint32_t>(info->si_pid);
      record.ssi_uid = info->si_uid;
      record.ssi_int = info->si_value.sival_int;
      record.ssi_ptr = reinterpret_cast<std::uintptr_t>(info->si_value.sival_ptr);
      into.fill({reinterpret_cast<const char*>(&record), sizeof record});
      call.tell([&] { return "-> " + name_of_signal(info->si_signo); });
    }
    return into.done() != 0 ? static_cast<long>(into.done()) : -EAGAIN;
  });
}

}  // namespace heddle::detail::plain::os
