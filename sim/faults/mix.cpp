#include "faults/mix.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle::detail {

// A fixed scale goes from about 30 ms to a minute. The first storm lasts 2 to 16 times that.
FaultMix::FaultMix(std::uint64_t seed, Nanos start)
    : seed_(seed),
      start_(start),
      scale_(longest_episode >> rng_.below(12)),
      growth_(rng_.one_in(4) ? 0 : Nanos{4} << rng_.below(4)),
      first_storm_(scale_ << (1 + rng_.below(4))) {}

bool FaultMix::includes(FaultId fault) const { return derive(seed_, fault.hash()) % 3 != 0; }

bool FaultMix::is_stormy(const Fault& rule, Nanos now) const {
  const auto storms = static_cast<std::uint64_t>((now - start_) / first_storm_);
  return rule.until || std::bit_width(storms) % 3 != 1;
}

Nanos FaultMix::scale_at(const Fault& rule, Nanos now) const {
  constexpr Nanos least = 1'000'000;
  const Nanos longest = rule.up_to ? rule.up_to->count() : longest_episode;
  if (growth_ == 0) return rule.up_to && longest != 0 ? longest : scale_;
  const Nanos grown = std::max(std::min(now - start_, never / growth_) / 4 * growth_, least);
  return std::min(grown, longest != 0 ? longest : longest_episode);
}

Nanos FaultMix::below(Nanos span) {
  return static_cast<Nanos>(rng_.below(static_cast<std::uint64_t>(span)));
}

std::uint64_t FaultMix::draw_magnitude(int bits) {
  return rng_.below(std::uint64_t{1} << rng_.up_to(static_cast<std::uint64_t>(bits)));
}

FaultMix::Rhythm& FaultMix::rhythm_of(FaultId fault, const Fault& rule, Opportunity kind,
                                      Nanos now) {
  if (const auto known = std::ranges::find(rhythms_, fault, &Rhythm::fault);
      known != rhythms_.end())
    return *known;
  Rhythm& rhythm = rhythms_.emplace_back(Rhythm{fault, std::uint64_t{2} << rng_.below(4),
                                                kind == Opportunity::often && rng_.one_in(2)});
  rhythm.longest_countdown = std::uint64_t{1} << (static_cast<std::uint64_t>(kind) - rng_.below(8));
  begin_gap(rhythm, now, rng_.one_in(4) ? 0 : scale_at(rule, now));
  return rhythm;
}

void FaultMix::begin_gap(Rhythm& rhythm, Nanos time, Nanos scale) {
  constexpr std::uint64_t shortest_burst = 32;
  const Nanos longest = std::min(scale, never / 2) / 8 * static_cast<Nanos>(rhythm.gap_eighths);
  rhythm.gap_end = saturating_add(time, below(longest));
  rhythm.countdown = rng_.below(rhythm.longest_countdown);
  rhythm.longest_burst = shortest_burst * (1 + draw_magnitude(8));
  rhythm.burst = 0;
}

std::optional<Nanos> FaultMix::draw_episode(FaultId fault, const Fault& rule, Opportunity kind,
                                            Nanos now) {
  if (!includes(fault) || !is_stormy(rule, now)) return std::nullopt;
  Rhythm& rhythm = rhythm_of(fault, rule, kind, now);
  rhythm.burst = std::exchange(rhythm.burst_time, now) == now ? rhythm.burst + 1 : 0;
  if (rhythm.burst >= rhythm.longest_burst) rhythm.gap_end = now;
  if (now < rhythm.gap_end || rhythm.countdown-- != 0) return std::nullopt;
  const Nanos scale = scale_at(rule, now);
  const Nanos length = scale - below(scale);
  begin_gap(rhythm, rhythm.overlaps ? now : saturating_add(now, length), scale);
  return length;
}

// In half of the runs a fault keeps to a third of the routes, and is worse there.
bool FaultMix::hits_message(FaultId fault, const Fault& rule, std::uint64_t route, Nanos now) {
  constexpr std::array<std::uint64_t, 5> odds{2, 4, 16, 64, 256};
  if (!includes(fault) || !is_stormy(rule, now)) return false;
  const std::uint64_t traits = derive(~seed_, fault.hash());
  const std::uint64_t usual = odds[traits / 2 % odds.size()];
  if (traits % 2 == 0) return rng_.one_in(usual);
  return derive(traits, route) % 3 == 0 && rng_.one_in(usual / 2);
}

// In half of the runs the whole network is slow, with a latency of its own.
Nanos FaultMix::draw_delay(FaultId fault, const Fault& rule, std::uint64_t route, Nanos now,
                           Nanos longest) {
  const std::uint64_t traits = derive(seed_ + 1, fault.hash());
  const bool is_slow = traits % 2 == 0;
  if (!(is_slow ? includes(fault) && is_stormy(rule, now) : hits_message(fault, rule, route, now)))
    return 0;
  const Nanos most = is_slow ? longest >> traits / 2 % 6 : longest;
  return most - below(most);
}

}  // namespace heddle::detail
