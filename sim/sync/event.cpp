#include <heddle/event.hpp>

#include "kernel/waiting.hpp"

namespace heddle {

using detail::Execution;
using detail::Op;

void Event::set() {
  Execution& run = Execution::current("Event");
  run.step(object_, Op::set);
  if (std::exchange(set_, true)) run.mark_idle();
  notify_all(run, waiters_);
}

void Event::reset() {
  Execution& run = Execution::current("Event");
  run.step(object_, Op::reset);
  if (!std::exchange(set_, false)) run.mark_idle();
}

bool Event::is_set() const {
  Execution::current("Event").step(object_, Op::peek);
  return set_;
}

bool Event::wait_until(detail::Deadline when) {
  Execution& run = Execution::current("Event");
  // Looking is a step of its own: a task that is late misses a `set` that was reset since.
  unless_cancelled(run.step(object_, Op::await));
  if (set_) {
    run.mark_idle();
    return true;
  }
  if (when.time <= run.now()) {
    run.mark_idle();
    return false;
  }
  return unless_cancelled(wait_in(run, waiters_, object_, Op::wake, when.time));
}

}  // namespace heddle
