#include "faults/clock_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/duration_text.hpp"
#include "faults/injector.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {
namespace {

std::string whose(std::string_view owner) {
  return owner.empty() ? "" : fmt::format(" of {}", owner);
}

}  // namespace

// `up_to` is what a clock gains or loses in a second, so its microseconds are parts per million.
void offer_clock_drift(Execution& run, LocalClock& clock, std::string_view owner) {
  using std::chrono::microseconds;
  constexpr Clock::duration usual = std::chrono::milliseconds(10);
  constexpr Clock::duration most = std::chrono::milliseconds(900);
  FaultInjector& faults = faults_of(run);
  const Fault* rule = faults.rule_by_name("clock_drift");
  if (rule == nullptr) return;
  const auto bound = static_cast<std::uint64_t>(
      std::chrono::ceil<microseconds>(std::min(rule->up_to.value_or(usual), most)).count());
  const auto draw = [&](const FaultMix& mix, FaultId fault) -> std::uint64_t {
    return !mix.includes(fault) ? 0 : std::min(faults.draw_below(2 * bound), bound);
  };
  const auto drift =
      static_cast<std::int64_t>(faults.offer_from_mix("clock_drift", *rule, bound, draw));
  if (drift == 0) return;
  const bool is_slow = faults.choose_detail("clock_drift.slow", faults.draw_below(2), 1) != 0;
  clock.drift = is_slow ? -drift : drift;
  clock.drifts_since = run.now();
  if (run.recording()) {
    faults.note_strike(fmt::format("clock_drift: the clocks{} run {}% {}", whose(owner),
                                   static_cast<double>(drift) / 10'000, is_slow ? "slow" : "fast"));
  }
}

void offer_clock_jump(Execution& run, LocalClock& clock, std::string_view owner) {
  constexpr std::uint64_t usual_most = 2;
  constexpr Nanos millisecond = 1'000'000;
  FaultInjector& faults = faults_of(run);
  const Fault* rule = faults.rule_by_name("clock_jump");
  if (rule == nullptr || (!rule->at_most && clock.jumps == usual_most)) return;
  const Nanos longest = rule->up_to.value_or(std::chrono::hours(1)).count();
  const Nanos unit = std::min(unit_for(longest), millisecond);
  const auto bound = static_cast<std::uint64_t>(longest / unit);
  const auto draw = [&](FaultMix& mix, FaultId fault) -> std::uint64_t {
    // The size of a jump says nothing of how often one comes.
    if (!mix.draw_episode(fault, {.name = {}, .until = rule->until}, FaultMix::Opportunity::seldom,
                          run.now()))
      return 0;
    if (faults.draw_below(4) == 0) return bound;
    return std::min(1 + mix.draw_magnitude(static_cast<int>(std::bit_width(bound))), bound);
  };
  const Nanos size =
      unit * static_cast<Nanos>(faults.offer_from_mix("clock_jump", *rule, bound, draw));
  if (size == 0) return;
  const bool goes_back = faults.choose_detail("clock_jump.back", faults.draw_below(2), 1) != 0;
  if (run.recording()) {
    faults.note_strike(fmt::format("clock_jump: the wall clock{} is set {} by {}", whose(owner),
                                   goes_back ? "back" : "ahead", duration_text(size)));
  }
  ++clock.jumps;
  shift_wall_clock(run, clock, goes_back ? -size : size);
}

}  // namespace heddle::detail
