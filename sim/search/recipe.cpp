#include "search/recipe.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle::detail {
namespace {

/// A value near this one, at any scale.
std::uint64_t nudged(std::uint64_t value, std::uint64_t bound, Rng& rng) {
  const std::uint64_t farthest = rng.up_to(bound / 4);
  const std::uint64_t step =
      1 + (farthest >> rng.below(static_cast<std::uint64_t>(std::bit_width(bound | 1))));
  return rng.one_in(2) ? value - std::min(value, step) : value + std::min(bound - value, step);
}

}  // namespace

SampledRun Recipe::request() const {
  SampledRun request = base;
  request.profile = profile.get();
  request.changes = changes ? &*changes : nullptr;
  // A branch may take a sampler that starves a task.
  if (changes) request.random_after = profile->steps_before_fairness();
  request.features_from = first_new;
  return request;
}

KeptRun::KeptRun(const Recipe& recipe, const Outcome& outcome)
    : base_(recipe.base),
      profile_(recipe.profile),
      length_(static_cast<std::uint32_t>(outcome.choices.size())) {
  if (recipe.changes) branches_ = recipe.changes->branches;
  for (std::uint32_t position = 0; position < length_; ++position) {
    const Choice& choice = outcome.choices[position];
    if (!KeptChoice::is_kept(choice.kind)) continue;
    const std::uint64_t question = KeptChoice::question_of(choice.task, choice.kind, choice.fault);
    made_.push_back({{question, choice.value}, choice.bound, position});
  }
}

std::size_t KeptRun::bytes() const {
  // The runs of a batch share a profile, which has a word or so for each step.
  return sizeof *this + branches_.size() * sizeof(BranchPoint) + made_.size() * sizeof(Made) +
         profile_->steps / 8;
}

std::span<const KeptRun::Made> KeptRun::made_before(std::uint32_t position) const {
  return {made_.begin(), std::ranges::lower_bound(made_, position, {}, &Made::position)};
}

void KeptRun::mutate(std::span<const Made> made, Recipe& recipe, Rng& rng) {
  std::size_t index = rng.below(made.size());
  // Most opportunities for a fault are passed up, and those that were not matter more.
  for (int tries = rng.one_in(2) ? 8 : 0; tries != 0 && made[index].choice.value == 0; --tries)
    index = rng.below(made.size());
  const auto& [choice, bound, position] = made[index];
  recipe.first_new = std::min(recipe.first_new, position + 1);
  // Another answer that the same question has had, if one is found soon.
  KeptChoice peer = choice;
  for (int tries = 16; tries != 0 && peer.value == choice.value; --tries) {
    if (const KeptChoice& other = made[rng.below(made.size())].choice;
        other.question == choice.question)
      peer = other;
  }

  std::vector<KeptChoice>& answers = recipe.changes->answers;
  const auto answer =
      answers.begin() + static_cast<std::ptrdiff_t>(std::min(index, answers.size() - 1));
  switch (rng.below(8)) {
    case 0:
    case 1:
      answer->value = rng.up_to(bound);
      break;
    case 2:
      answer->value = choice.value != 0 ? 0 : rng.up_to(bound);
      break;
    case 3:
      answer->value = nudged(choice.value, bound, rng);
      break;
    case 4:
    case 5:
      answer->value = peer.value;
      break;
    case 6:
      if (answers.size() > 1) answers.erase(answer);
      break;
    default:
      answers.insert(answer, peer);
  }
}

Recipe KeptRun::vary(std::uint32_t position, Rng& rng) const {
  using enum BranchPoint::Sampler;
  constexpr std::array samplers{pos, pos, random, pct};
  const bool is_at_end = position >= length_;
  const bool mutates = !made_before(position).empty() && (is_at_end || rng.one_in(4));
  if (!mutates && (is_at_end || rng.one_in(3))) {
    const std::uint64_t reach = position >> rng.below(4);
    position -= static_cast<std::uint32_t>(rng.up_to(reach));
  }
  Recipe recipe{base_, profile_, RunChanges{branches_, {}}, position + 1};
  RunChanges& changes = *recipe.changes;
  const bool branches = !mutates || rng.one_in(2);
  const std::span<const Made> kept = made_before(branches ? position : length_);
  changes.answers.reserve(kept.size() + 1);
  for (const Made& each : kept) changes.answers.push_back(each.choice);
  if (branches) {
    std::erase_if(changes.branches, [&](const BranchPoint& it) { return it.position >= position; });
    const BranchPoint::Sampler sampler = samplers[rng.below(samplers.size())];
    changes.branches.push_back({position, sampler, rng.next()});
  }
  for (bool again = mutates; again; again = rng.one_in(2))
    mutate(made_before(position), recipe, rng);
  return recipe;
}

}  // namespace heddle::detail
