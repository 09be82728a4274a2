#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "search/hold_back.hpp"
#include "search/pct.hpp"
#include "search/pos.hpp"
#include "search/random_walk.hpp"
#include "search/runner.hpp"
#include "search/surw.hpp"

namespace heddle::detail {

/// Makes the runs of a sampling search, with one strategy or with all in turn.
///
/// Runs come in batches. The first of each is a pilot, from which the others learn, so a batch
/// depends only on the seed and its number.
class Portfolio {
 public:
  static constexpr std::uint64_t batch_size = 64;

  Portfolio(std::string_view strategy, std::uint64_t seed);

  /// Makes run number `index`, from 0. Within a batch, runs must come in order.
  const Outcome& run(Runner& runner, std::uint64_t index, PlannedValues* pinned = nullptr);

 private:
  enum class Member : std::uint8_t { random, pct, pos, surw, hold_back };

  Strategy& begin(Member member);
  const Outcome& run_member(Runner& runner, std::uint64_t index, bool may_forget);

  std::uint64_t seed_;
  std::uint64_t last_steps_ = 0;
  std::vector<Member> rota_;
  Dice dice_;
  Profile profile_;
  Pilot pilot_{dice_};
  RandomWalk random_{dice_};
  Pct pct_{dice_};
  Pos pos_{dice_};
  Surw surw_{dice_};
  HoldBack hold_back_{dice_};
};

}  // namespace heddle::detail
