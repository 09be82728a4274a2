#include "plain/signal_masks.hpp"

#include <cstring>

#include "plain/real.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain {

void SignalMasks::on_change(Thread& self) {
  if (!original_) {
    HEDDLE_REAL(pthread_sigmask)(SIG_BLOCK, nullptr, &original_.emplace());
    self.run.observers.add(*this);
  }
  apply(self.heritage.blocked_signals);
}

void SignalMasks::restore() {
  if (!original_) return;
  // Signals that are still pending end with the run, as they would with a process.
  constexpr timespec no_time{};
  while (HEDDLE_REAL(sigtimedwait)(&applied_, nullptr, &no_time) > 0) {
  }
  HEDDLE_REAL(pthread_sigmask)(SIG_SETMASK, &*original_, nullptr);
}

void SignalMasks::on_step(const TaskState& /*task*/) {
  const sigset_t& mask = this_thread->heritage.blocked_signals;
  if (std::memcmp(&mask, &applied_, sizeof mask) != 0) apply(mask);
}

void SignalMasks::apply(const sigset_t& mask) {
  sigset_t real = applied_ = mask;
  // heddle reports faults and watches the run through these.
  for (const int own :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGRTMAX - 3, SIGRTMAX - 4})
    sigdelset(&real, own);
  HEDDLE_REAL(pthread_sigmask)(SIG_SETMASK, &real, nullptr);
}

}  // namespace heddle::detail::plain
