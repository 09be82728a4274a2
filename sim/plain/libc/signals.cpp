// Each thread's signal mask, signals for one thread, and the handler of the signal that traps the
// time stamp counter.
#include <pthread.h>
#include <unistd.h>

#include <csignal>

#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/time_stamp_counter.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

void change_signal_mask(sigset_t& mask, int how, const sigset_t& set) {
  for (int number = 1; number < NSIG; ++number) {
    const bool is_named = sigismember(&set, number) == 1 && number != SIGKILL && number != SIGSTOP;
    if (is_named && how != SIG_UNBLOCK) {
      sigaddset(&mask, number);
    } else if (is_named || how == SIG_SETMASK) {
      sigdelset(&mask, number);
    }
  }
}

/// Null unless an action for this signal must go behind heddle's own.
struct sigaction* hidden_action_of(int number) {
  return number == SIGSEGV ? action_behind_trap() : nullptr;
}

sighandler_t replace_handler(struct sigaction& action, sighandler_t handler, unsigned flags) {
  action.sa_flags = static_cast<int>(flags);
  return std::exchange(action.sa_handler, handler);
}

int signal_thread(const char* name, pthread_t id, int number, int code, sigval value) {
  const Thread* thread = this_thread->runtime.find_thread(id);
  if (number < 0 || number >= NSIG) return EINVAL;
  // Signal 0 only asks whether there is such a thread.
  if (thread == nullptr || number == 0) return thread != nullptr ? 0 : ESRCH;
  if (!simulates_io()) give_up(*Call(), name);
  siginfo_t info{};
  info.si_code = code;
  info.si_value = value;
  const long result = os::simulate(SYS_rt_tgsigqueueinfo,
                                   registers_of(getpid(), system_id_of(*thread), number, &info),
                                   {.name = name, .names_simulated_thread = true});
  // It is no error that a thread has ended but has not been joined.
  return result == os::pass_on ? raise(number) : 0;
}

}  // namespace

extern "C" {

int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_sigmask)(how, set, old);
  if (set != nullptr && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return EINVAL;
  Thread& self = *this_thread;
  const sigset_t before = self.heritage.blocked_signals;
  if (const Call call; set != nullptr) {
    change_signal_mask(self.heritage.blocked_signals, how, *set);
    self.runtime.signal_masks().on_change(self);
    if (OperatingSystem* system = self.host->system) system->on_mask_change(self);
  }
  if (old != nullptr) *old = before;
  run_signal_handlers(self);
  return 0;
}

int pthread_kill(pthread_t id, int number) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_kill)(id, number);
  return signal_thread("pthread_kill", id, number, SI_TKILL, {});
}

int pthread_sigqueue(pthread_t id, int number, sigval value) noexcept {
  if (!Call()) return HEDDLE_REAL(pthread_sigqueue)(id, number, value);
  return signal_thread("pthread_sigqueue", id, number, SI_QUEUE, value);
}

int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return through_errno(pthread_sigmask(how, set, old));
}

int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
  struct sigaction* hidden = hidden_action_of(number);
  if (hidden == nullptr) return HEDDLE_REAL(sigaction)(number, action, old);
  const struct sigaction before = std::exchange(*hidden, action != nullptr ? *action : *hidden);
  if (old != nullptr) *old = before;
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  struct sigaction* hidden = hidden_action_of(number);
  return hidden != nullptr ? replace_handler(*hidden, handler, SA_RESTART)
                           : HEDDLE_REAL(signal)(number, handler);
}

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  struct sigaction* hidden = hidden_action_of(number);
  return hidden != nullptr ? replace_handler(*hidden, handler, SA_RESETHAND)
                           : HEDDLE_REAL(__sysv_signal)(number, handler);
}

}  // extern "C"
