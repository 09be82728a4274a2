#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/clock.hpp>

namespace heddle::detail {

/// The clocks of one machine, in terms of the run's time. Unless they drift, a reading of the
/// steady one is that time.
struct LocalClock {
  static constexpr std::int64_t million = 1'000'000;

  [[nodiscard]] Nanos steady(Nanos time) const {
    if (drift == 0 || time == never || time <= drifts_since) return time;
    return within_range(drifts_since + Wide{time - drifts_since} * (million + drift) / million);
  }
  [[nodiscard]] Nanos wall(Nanos time) const { return saturating_add(steady(time), wall_offset); }

  /// The first time at which the steady clock shows `reading` or more.
  [[nodiscard]] Nanos time_of(Nanos reading) const {
    if (drift == 0 || reading == never || reading <= drifts_since) return reading;
    return saturating_add(drifts_since, true_length(reading - drifts_since));
  }
  /// When `span` will have passed by these clocks.
  [[nodiscard]] Nanos time_after(Nanos now, Nanos span) const {
    return span <= 0 ? saturating_add(now, span) : time_of(saturating_add(steady(now), span));
  }
  /// How long it takes for `span` to pass by these clocks, rounded up.
  [[nodiscard]] Nanos true_length(Nanos span) const {
    if (drift == 0 || span == never) return span;
    return within_range((Wide{span} * million + million + drift - 1) / (million + drift));
  }

  std::int64_t drift = 0;  ///< In parts per million. Above 0, the clocks are fast.
  Nanos drifts_since = 0;
  Nanos wall_offset = 0;    ///< How far the wall clock has been set ahead.
  std::uint64_t jumps = 0;  ///< How often a fault has set it.

 private:
  __extension__ using Wide = __int128;

  static Nanos within_range(Wide time) { return static_cast<Nanos>(std::min<Wide>(time, never)); }
};

}  // namespace heddle::detail
