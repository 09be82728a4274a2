#include <heddle/semaphore.hpp>
#include <stdexcept>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;
using detail::Op;

bool Semaphore::take(Op op, detail::Nanos deadline) {
  Kernel& kernel = Kernel::current("Semaphore");
  if (!kernel.pass(object_, op, available_, deadline)) return false;
  kernel.set_gate(available_, --permits_ > 0);
  return true;
}

bool Semaphore::try_acquire() { return take(Op::try_acquire, -detail::never); }

bool Semaphore::try_acquire_until(detail::Deadline when) { return take(Op::acquire, when.time); }

void Semaphore::release(std::ptrdiff_t permits) {
  Kernel& kernel = Kernel::current("Semaphore");
  kernel.step(object_, Op::release);
  if (permits < 0 || __builtin_add_overflow(permits_, permits, &permits_)) {
    throw std::invalid_argument("heddle::Semaphore::release: the count is out of range");
  }
  kernel.set_gate(available_, permits_ > 0);
}

}  // namespace heddle
