#include <heddle/atomic.hpp>

#include "kernel/kernel.hpp"

namespace heddle::detail {

[[gnu::flatten]] void Cell::step(Op op) { Kernel::current("Atomic").step(object_, op); }

void Cell::unchanged() { running_kernel->idle(); }

bool Cell::fails_spuriously() {
  Kernel& kernel = *running_kernel;
  if (!kernel.choose_spurious()) return false;
  if (kernel.recording()) kernel.describe_step("failed spuriously,");
  return true;
}

void Cell::describe(std::string_view text) { running_kernel->describe_step(text); }

void Cell::sleep_until_notified() {
  running_kernel->wait_in(waiters_, object_, Op::changed, never);
}

void Cell::notify(bool all) {
  step(Op::notify);
  Kernel& kernel = *running_kernel;
  if (all) {
    kernel.notify_all(waiters_);
  } else if (TaskState* waiter = kernel.take_waiter(waiters_, true)) {
    kernel.notify(*waiter);
  }
}

}  // namespace heddle::detail
