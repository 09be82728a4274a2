#include <heddle/clock.hpp>
#include <stdexcept>

#include "kernel/waiting.hpp"

namespace heddle {

using detail::Execution;

Clock::time_point Clock::now() {
  Execution& run = Execution::current("Clock");
  run.step(run.clock, detail::Op::now);
  return time_point(duration(run.now()));
}

detail::Nanos detail::peek_time() { return Execution::current("Clock").now(); }

detail::Nanos detail::time_after(Nanos span) {
  const Execution& run = Execution::current("Clock");
  const LocalClock* clock = run.task().process->clock;
  return clock != nullptr ? clock->time_after(run.now(), span) : saturating_add(run.now(), span);
}

void sleep_until(detail::Deadline when) {
  detail::sleep_until(Execution::current("sleep_until"), when.time);
}

Ticker::Ticker(detail::Timeout period)
    : period_(period.span), last_(Execution::current("Ticker").now()) {
  if (period_ <= 0) throw std::invalid_argument("heddle::Ticker needs a period above zero");
  if (const detail::LocalClock* clock = detail::current_run->task().process->clock)
    period_ = clock->true_length(period_);
}

Clock::time_point Ticker::wait() {
  wait_until({});
  return Clock::time_point(Clock::duration(last_));
}

bool Ticker::wait_until(detail::Deadline when) {
  Execution& run = Execution::current("Ticker");
  // Another task may take the tick first.
  do {
    sleep_until(run, std::min(detail::saturating_add(last_, period_), when.time));
    const detail::Nanos ticks = (run.now() - last_) / period_;
    last_ += ticks * period_;
    if (ticks > 0) return true;
  } while (run.now() < when.time);
  return false;
}

}  // namespace heddle
