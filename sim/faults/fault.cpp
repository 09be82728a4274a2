#include <heddle/fault.hpp>

#include "faults/clock_faults.hpp"
#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/choosing.hpp"

namespace heddle {

using detail::Execution;

bool fault(std::string_view name) {
  Execution& run = Execution::current("fault");
  detail::FaultInjector& faults = faults_of(run);
  faults.note_question(name);
  const Fault* rule = faults.rule_for(name);
  if (rule == nullptr || faults.offer(name, *rule, 1) == 0) return false;
  faults.note_strike(name);
  return true;
}

Clock::duration fault_duration(std::string_view name, detail::Timeout usual) {
  Execution& run = Execution::current("fault_duration");
  faults_of(run).note_question(name);
  const detail::Nanos length = faults_of(run).offer_length(name, usual.span);
  faults_of(run).note_delay(length);
  if (length != 0) faults_of(run).note_strike(name, length);
  return Clock::duration(length);
}

void stop_faults() {
  Execution& run = Execution::current("stop_faults");
  run.touch_everything();
  faults_of(run).suspend();
}

SkewedClock::SkewedClock() {
  Execution& run = Execution::current("SkewedClock");
  detail::Nanos skew = faults_of(run).offer_length("clock_skew", 1'000'000'000);
  if (skew != 0 && choose_value(run, detail::ChoiceKind::value, 1) == 1) skew = -skew;
  if (skew != 0) faults_of(run).note_strike("clock_skew", skew);
  skew_ = Clock::duration(skew);
}

Clock::time_point SkewedClock::now() const {
  const Clock::time_point time = Clock::now();
  Execution& run = *detail::current_run;
  detail::LocalClock* clock = run.task().process->clock;
  if (clock == nullptr) return time + skew_;
  offer_clock_jump(run, *clock, detail::NodeState::of(run.task())->name());
  return Clock::time_point(Clock::duration(clock->wall(run.now()))) + skew_;
}

}  // namespace heddle
