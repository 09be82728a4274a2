#include "strategies/random_choices.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "strategies/plan.hpp"

namespace heddle::detail {

void RandomChoices::begin_run(std::uint64_t seed, std::uint64_t expected_steps,
                              PlannedValues* pinned) {
  expected_steps_ = expected_steps;
  stalls_drawn_ = false;
  pinned_ = pinned;
  seed_ = seed;
  rng = Rng(seed);
  // Half of all runs go without, because a spurious wake-up can make up for a lost one.
  constexpr std::array<std::uint64_t, 6> odds{0, 0, 0, 4, 16, 64};
  spurious_odds_ = odds[rng.below(odds.size())];
  last_number_ = 0;
}

void RandomChoices::reseed(std::uint64_t seed) {
  rng = Rng(seed);
  // The mix of faults and actions that has led here may or may not be the one to lead on.
  if (rng.one_in(2)) seed_ = seed;
  if (stalls_drawn_) steps_to_stall_ = rng.up_to(expected_steps_);
}

std::uint64_t RandomChoices::pick_value(ChoiceKind kind, const TaskState& task,
                                        std::uint64_t bound) {
  if (kind == ChoiceKind::stale) return pick_stale(task, bound);
  if (pinned_ != nullptr && kind != ChoiceKind::waiter) return pinned_->next(kind, task, bound);
  switch (kind) {
    case ChoiceKind::draw_path:
      return 0;
    case ChoiceKind::spurious:
      return spurious_odds_ != 0 && rng.one_in(spurious_odds_) ? 1 : 0;
    case ChoiceKind::value:
      return last_number_ = pick_number(bound);
    case ChoiceKind::action:
      return pick_action(task, bound);
    default:
      return rng.up_to(bound);
  }
}

// Most bugs need one stale read or two, among others that must see what is new.
std::uint64_t RandomChoices::pick_stale(const TaskState& task, std::uint64_t bound) {
  constexpr std::array<std::uint64_t, 8> odds{0, 0, 2, 2, 2, 4, 8, 64};
  const std::uint64_t per_run = derive(seed_, static_cast<std::uint64_t>(ChoiceKind::stale));
  if (pinned_ != nullptr && per_run >> 63 != 0)
    return pinned_->next(ChoiceKind::stale, task, bound);
  const std::uint64_t one_in = odds[per_run % odds.size()];
  if (one_in == 0 || !rng.one_in(one_in)) return 0;
  return rng.one_in(4) ? bound : 1 + rng.below(bound);
}

// Actions that undo each other keep an even mix near its first state. So each run has a mix of its
// own, which leaves some out, and in half of all runs each task has.
std::uint64_t RandomChoices::pick_action(const TaskState& task, std::uint64_t bound) {
  constexpr std::array<std::uint64_t, 8> weights{0, 0, 0, 1, 2, 4, 8, 8};
  constexpr int most_tries = 64;
  if (bound == 0) return 0;
  const std::uint64_t mix = derive(seed_, derive(seed_, 0) % 2 == 0 ? task.key : 1);
  for (int tries = 1;; ++tries) {
    const std::uint64_t action = 1 + rng.below(bound);
    if (rng.below(weights.back()) < weights[derive(mix, action) % weights.size()] ||
        tries == most_tries)
      return action;
  }
}

std::uint64_t RandomChoices::pick_fault(FaultOffer offer, const TaskState& task,
                                        std::uint64_t bound) {
  if (pinned_ != nullptr) return pinned_->next(ChoiceKind::fault, task, bound, offer.fault);
  return offer.drawn ? *offer.drawn : pick_strength(offer, bound);
}

// A fault that is always on can hide what another does, so each is off in a third of the runs.
std::uint64_t RandomChoices::pick_strength(FaultOffer offer, std::uint64_t bound) {
  const std::uint64_t per_run = derive(seed_, offer.fault.hash());
  if (per_run % 3 == 0 || bound == 0) return 0;
  constexpr std::array usual{1.0 / 2, 1.0 / 4, 1.0 / 16, 1.0 / 64};
  const double chance = offer.chance.value_or(usual[per_run / 3 % usual.size()]);
  if (static_cast<double>(rng.next() >> 11) >= chance * 0x1p53) return 0;
  return rng.one_in(8) ? 1 + rng.below(std::min<std::uint64_t>(bound, 4))
                       : std::max<std::uint64_t>(pick_number(bound), 1);
}

std::uint64_t RandomChoices::pick_stall(std::optional<double> chance, const TaskState& task,
                                        std::uint64_t bound) {
  if (!std::exchange(stalls_drawn_, true)) {
    stalls_pinned_ = pinned_ != nullptr && rng.one_in(2);
    // Few, so that they never add up to a delay that no loaded machine would show.
    constexpr std::array<std::uint64_t, 6> counts{0, 0, 1, 1, 2, 3};
    stalls_left_ = counts[rng.below(counts.size())];
    steps_to_stall_ = rng.up_to(expected_steps_ / std::max<std::uint64_t>(stalls_left_, 1));
  }
  if (stalls_pinned_) return pinned_->next(ChoiceKind::stall, task, bound);
  if (chance) return pick_strength({FaultId(), chance}, bound);
  if (stalls_left_ == 0 || bound == 0 || steps_to_stall_-- != 0) return 0;
  steps_to_stall_ = rng.up_to(expected_steps_ / stalls_left_--);
  if (rng.one_in(3)) return bound;
  return 1 + (rng.below(bound) >>
              (rng.one_in(2) ? 0 : rng.below(static_cast<std::uint64_t>(std::bit_width(bound)))));
}

// Bugs gather at the ends of a range, at round numbers and where two values are equal.
std::uint64_t RandomChoices::pick_number(std::uint64_t bound) {
  const std::uint64_t any = rng.up_to(bound);
  if (bound < 8) return any;
  switch (rng.below(16)) {
    case 0:
    case 1:
      return 0;
    case 2:
    case 3:
      return bound;
    case 4:
      return rng.one_in(2) ? 1 : bound - 1;
    case 5:
      return any >> rng.below(static_cast<std::uint64_t>(std::bit_width(bound)));
    case 6:
      return std::min(last_number_, bound);
    case 7:
    case 8: {
      std::uint64_t unit = 10;
      while (unit <= bound / 10 && !rng.one_in(4)) unit *= 10;
      return any / unit * unit;
    }
    default:
      return any;
  }
}

}  // namespace heddle::detail
