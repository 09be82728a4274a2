#include <heddle/clock.hpp>
#include <stdexcept>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;

Clock::time_point Clock::now() {
  Kernel& kernel = Kernel::current("Clock");
  kernel.step(kernel.clock(), detail::Op::now);
  return time_point(duration(kernel.now()));
}

detail::Nanos detail::peek_time() { return Kernel::current("Clock").now(); }

void sleep_until(detail::Deadline when) { Kernel::current("sleep_until").sleep_until(when.time); }

Ticker::Ticker(detail::Timeout period)
    : period_(period.span), last_(Kernel::current("Ticker").now()) {
  if (period_ <= 0) throw std::invalid_argument("heddle::Ticker needs a period above zero");
}

Clock::time_point Ticker::wait() {
  wait_until({});
  return Clock::time_point(Clock::duration(last_));
}

bool Ticker::wait_until(detail::Deadline when) {
  Kernel& kernel = Kernel::current("Ticker");
  // Another task may take the tick first.
  do {
    kernel.sleep_until(std::min(detail::saturating_add(last_, period_), when.time));
    const detail::Nanos ticks = (kernel.now() - last_) / period_;
    last_ += ticks * period_;
    if (ticks > 0) return true;
  } while (kernel.now() < when.time);
  return false;
}

}  // namespace heddle
