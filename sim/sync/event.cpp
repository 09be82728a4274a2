#include <heddle/event.hpp>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;
using detail::Op;

void Event::set() {
  Kernel& kernel = Kernel::current("Event");
  kernel.step(object_, Op::set);
  if (std::exchange(set_, true)) kernel.idle();
  kernel.notify_all(waiters_);
}

void Event::reset() {
  Kernel& kernel = Kernel::current("Event");
  kernel.step(object_, Op::reset);
  if (!std::exchange(set_, false)) kernel.idle();
}

bool Event::is_set() const {
  Kernel::current("Event").step(object_, Op::peek);
  return set_;
}

bool Event::wait_until(detail::Deadline when) {
  Kernel& kernel = Kernel::current("Event");
  // Looking is a step of its own: a task that is late misses a `set` that was reset since.
  Kernel::passed(kernel.step(object_, Op::await));
  if (set_) {
    kernel.idle();
    return true;
  }
  if (when.time <= kernel.now()) {
    kernel.idle();
    return false;
  }
  return Kernel::passed(kernel.wait_in(waiters_, object_, Op::wake, when.time));
}

}  // namespace heddle
