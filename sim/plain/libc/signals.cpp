// Each thread's signal mask, and the handler of the signal that traps the time stamp counter.
#include <pthread.h>

#include <csignal>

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

}  // namespace

extern "C" {

int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_sigmask)(how, set, old);
  if (set != nullptr && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return EINVAL;
  sigset_t& mask = call->heritage.blocked_signals;
  const sigset_t before = mask;
  if (set != nullptr) {
    change_signal_mask(mask, how, *set);
    call->runtime.signal_masks().on_change(*call);
  }
  if (old != nullptr) *old = before;
  return 0;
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
