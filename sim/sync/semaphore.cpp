#include <heddle/semaphore.hpp>
#include <stdexcept>

#include "kernel/waiting.hpp"

namespace heddle {

using detail::Execution;
using detail::Op;

bool Semaphore::take(Op op, detail::Nanos deadline) {
  Execution& run = Execution::current("Semaphore");
  if (!unless_cancelled(run.step(object_, op, available_, deadline))) return false;
  run.scheduler.set_gate(available_, --permits_ > 0);
  return true;
}

bool Semaphore::try_acquire() { return take(Op::try_acquire, -detail::never); }

bool Semaphore::try_acquire_until(detail::Deadline when) { return take(Op::acquire, when.time); }

void Semaphore::release(std::ptrdiff_t permits) {
  Execution& run = Execution::current("Semaphore");
  run.step(object_, Op::release);
  if (permits < 0 || __builtin_add_overflow(permits_, permits, &permits_)) {
    throw std::invalid_argument("heddle::Semaphore::release: the count is out of range");
  }
  run.scheduler.set_gate(available_, permits_ > 0);
}

}  // namespace heddle
