#pragma once

#include <cstdint>
#include <heddle/fault.hpp>
#include <optional>
#include <vector>

#include "base/rng.hpp"
#include "kernel/fault_id.hpp"

namespace heddle::detail {

/// When the faults of a cluster strike in one sampled run. It only draws: each strike is still a
/// recorded choice, so a replay needs none of this.
///
/// Each run has its own subset and rate of faults, and since a system's timeouts may be of any
/// size, its own time scale. In most runs that grows with the time that has passed, so that a test
/// of any length meets outages that cover a good part of it. Storms and calms take turns. A calm is
/// as long as all that went before, so any system is at some point left alone for long enough to
/// recover.
class FaultMix {
 public:
  /// No episode lasts longer, unless its rule says so.
  static constexpr Nanos longest_episode = 60'000'000'000;

  /// Each value is the number of bits in the most that a fault lets pass after a gap. A node takes
  /// many steps for each time that it sends a message or reads the wall clock.
  enum class Opportunity : std::uint8_t { seldom = 7, often = 12 };

  FaultMix(std::uint64_t seed, Nanos start);

  void reseed(std::uint64_t seed) { rng_ = Rng(seed); }
  [[nodiscard]] bool includes(FaultId fault) const;
  /// For each opportunity of a fault that lasts: its length if it begins here.
  std::optional<Nanos> draw_episode(FaultId fault, const Fault& rule, Opportunity kind, Nanos now);
  /// For each message. `route` tells one ordered pair of hosts from the others.
  bool hits_message(FaultId fault, const Fault& rule, std::uint64_t route, Nanos now);
  /// The same for a delay: its length, or 0.
  Nanos draw_delay(FaultId fault, const Fault& rule, std::uint64_t route, Nanos now, Nanos longest);
  /// From 0 to below 2 to the power of `bits`, with each number of digits as likely as another.
  std::uint64_t draw_magnitude(int bits);

 private:
  /// An episode begins some opportunities after a gap has ended, and so at any step of a protocol.
  struct Rhythm {
    FaultId fault;
    std::uint64_t gap_eighths = 0;  ///< The longest gap, in parts of the longest episode.
    bool overlaps = false;  ///< A gap counts from the beginning of an episode, not from its end.
    std::uint64_t longest_countdown = 0;
    Nanos gap_end = 0;
    std::uint64_t countdown = 0;
    /// A busy system may let no time pass, so this many opportunities at one instant end a gap.
    std::uint64_t longest_burst = 0;
    std::uint64_t burst = 0;
    Nanos burst_time = 0;
  };

  [[nodiscard]] bool is_stormy(const Fault& rule, Nanos now) const;
  /// How long an episode that begins now may be.
  [[nodiscard]] Nanos scale_at(const Fault& rule, Nanos now) const;
  Rhythm& rhythm_of(FaultId fault, const Fault& rule, Opportunity kind, Nanos now);
  void begin_gap(Rhythm& rhythm, Nanos time, Nanos scale);
  Nanos below(Nanos span);

  std::uint64_t seed_;
  Rng rng_{seed_};
  Nanos start_;
  Nanos scale_;
  Nanos growth_;  ///< If not 0, the scale is this many quarters of the time that has passed.
  Nanos first_storm_;
  std::vector<Rhythm> rhythms_;
};

}  // namespace heddle::detail
