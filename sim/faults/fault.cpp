#include <heddle/fault.hpp>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;

bool fault(std::string_view name) {
  Kernel& kernel = Kernel::current("fault");
  const Fault* rule = kernel.faults().rule_for(name);
  if (rule == nullptr || kernel.faults().offer(name, *rule, 1) == 0) return false;
  if (kernel.recording()) kernel.faults().tell(name, 0);
  return true;
}

Clock::duration fault_duration(std::string_view name, detail::Timeout usual) {
  Kernel& kernel = Kernel::current("fault_duration");
  const detail::Nanos length = kernel.faults().offer_length(name, usual.span);
  kernel.faults().lasts(length);
  if (length != 0 && kernel.recording()) kernel.faults().tell(name, length);
  return Clock::duration(length);
}

void stop_faults() {
  Kernel& kernel = Kernel::current("stop_faults");
  kernel.touch_everything();
  ++kernel.faults().truces;
}

SkewedClock::SkewedClock() {
  Kernel& kernel = Kernel::current("SkewedClock");
  detail::Nanos skew = kernel.faults().offer_length("clock_skew", 1'000'000'000);
  if (skew != 0 && kernel.choose(detail::ChoiceKind::value, 1) == 1) skew = -skew;
  if (skew != 0 && kernel.recording()) kernel.faults().tell("clock_skew", skew);
  skew_ = Clock::duration(skew);
}

}  // namespace heddle
