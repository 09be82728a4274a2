#include "search/sampler.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle::detail {

void Sampler::begin_run(std::uint64_t seed) {
  rng_ = Rng(seed);
  // Half of all runs go without, because a spurious wake-up can make up for a lost one.
  constexpr std::array<std::uint64_t, 6> odds{0, 0, 0, 4, 16, 64};
  spurious_odds_ = odds[rng_.below(odds.size())];
  last_number_ = 0;
}

std::optional<std::uint64_t> Sampler::pick_value(ChoiceKind kind, const TaskState& /*task*/,
                                                 std::uint64_t bound) {
  switch (kind) {
    case ChoiceKind::spurious:
      return spurious_odds_ != 0 && rng_.one_in(spurious_odds_) ? 1 : 0;
    case ChoiceKind::value:
      return last_number_ = pick_number(bound);
    default:
      return rng_.up_to(bound);
  }
}

// Bugs gather at the ends of a range, at round numbers and where two values are equal.
std::uint64_t Sampler::pick_number(std::uint64_t bound) {
  const std::uint64_t any = rng_.up_to(bound);
  if (bound < 8) return any;
  switch (rng_.below(16)) {
    case 0:
    case 1:
      return 0;
    case 2:
    case 3:
      return bound;
    case 4:
      return rng_.one_in(2) ? 1 : bound - 1;
    case 5:
      return any >> rng_.below(static_cast<std::uint64_t>(std::bit_width(bound)));
    case 6:
      return std::min(last_number_, bound);
    case 7:
    case 8: {
      std::uint64_t unit = 10;
      while (unit <= bound / 10 && !rng_.one_in(4)) unit *= 10;
      return any / unit * unit;
    }
    default:
      return any;
  }
}

}  // namespace heddle::detail
