#include "search/portfolio.hpp"

#include <algorithm>
#include <array>

#include "search/determinism.hpp"

namespace heddle::detail {
namespace {

std::span<const SamplerKind> rotation_for(std::string_view strategy) {
  using enum SamplerKind;
  static constexpr std::array all{pos, hold_back, pct, surw, pos, hold_back, pct, surw, random};
  if (learns(strategy)) return all;
  const SamplerKind only = strategy == "pct"         ? pct
                           : strategy == "pos"       ? pos
                           : strategy == "surw"      ? surw
                           : strategy == "hold_back" ? hold_back
                                                     : random;
  return {std::ranges::find(all, only), 1};
}

/// Makes a failed run that forgot its choices again: to get them, or if they are too many, to see
/// that it goes the same way.
RunResult& repeat_long_failure(Runner& runner, Request request, const Outcome& first) {
  const std::uint64_t steps = first.steps;
  const std::uint64_t digest = first.digest();
  const std::string property = first.property;
  std::get<SampledRun>(request.choices).may_forget_choices = steps > longest_recorded_run;
  RunResult& result = runner.run(request);
  Outcome& again = result.outcome;
  if (again.ending != Ending::uncontrolled &&
      (again.digest() != digest || again.property != property)) {
    again.ending = Ending::uncontrolled;
    again.message = not_deterministic(std::min(steps, again.steps),
                                      "one run failed " + property + ", but the next did not",
                                      again.changed_files);
  }
  return result;
}

}  // namespace

Portfolio::Portfolio(std::string_view strategy, std::uint64_t seed, Learning learning,
                     Corpus* corpus)
    : seed_(seed),
      rotation_(rotation_for(strategy)),
      learning_(learns(strategy) ? learning : Learning::none),
      is_all_feedback_(strategy == "feedback"),
      corpus_(corpus != nullptr ? *corpus : own_corpus_) {}

void Portfolio::begin_batch(std::uint64_t batch) {
  power_points_ = {};
  if (learning_ == Learning::none) return;
  if (learning_ == Learning::by_epoch ? Epoch::of_batch(batch).first_batch == batch
                                      : corpus_.runs() >= Epoch::full_length * batch_size)
    corpus_ = {};
}

std::optional<Recipe> Portfolio::recipe_for(std::uint64_t index, const SampledRun& sampled) {
  // Most bugs show sooner than this, and blind runs are the cheapest.
  constexpr std::uint64_t blind_runs = 256;
  if (learning_ == Learning::none || sampled.profile == nullptr || sampled.pinned != nullptr ||
      (index < blind_runs && !is_all_feedback_))
    return std::nullopt;
  if (index % (is_all_feedback_ ? 8 : 2) == 0 || corpus_.empty()) return Recipe{sampled, profile_};
  Rng rng(derive(sampled.seed, 1));
  return corpus_.vary(rng);
}

void Portfolio::describe_run(std::uint64_t index, const Plan* pinned, SampledRun& request) const {
  constexpr std::uint64_t first_guess = 32;
  const std::uint64_t in_batch = index % batch_size;
  request.seed = derive(seed_, index);
  request.expected_steps = in_batch == 0 ? first_guess : last_steps_;
  request.expected_points = power_points_;
  request.pinned = pinned;
  request.may_forget_choices = pinned == nullptr;
  if (rotation_.front() == SamplerKind::random) return;
  if (in_batch == 0) {
    request.sampler = SamplerKind::pilot;
    // A profile takes memory.
    request.random_after = 1'000'000;
  } else if (profile_) {
    request.sampler = rotation_[(in_batch - 1) % rotation_.size()];
    request.profile = &*profile_;
    if (request.sampler != SamplerKind::random)
      request.random_after = profile_->steps_before_fairness();
  }
}

const Outcome& Portfolio::run(Runner& runner, std::uint64_t index, const Plan* pinned) {
  Request request;
  SampledRun& sampled = std::get<SampledRun>(request.choices);
  if (index % batch_size == 0) begin_batch(index / batch_size);
  describe_run(index, pinned, sampled);
  // The boots of one run count their choices apart.
  const std::optional<Recipe> recipe =
      runner.rules().recover ? std::nullopt : recipe_for(index, sampled);
  if (recipe) sampled = recipe->request();
  RunResult* result = &runner.run(request);
  // To vary a failure would mostly find it again.
  if (recipe && result->outcome.ending == Ending::passed && result->outcome.forgotten.count == 0)
    corpus_.add(*recipe, result->outcome);
  if (result->outcome.failed() && result->outcome.forgotten.count != 0)
    result = &repeat_long_failure(runner, request, result->outcome);
  if (sampled.sampler == SamplerKind::pilot)
    profile_ = result->profile ? std::make_shared<Profile>(std::move(*result->profile)) : nullptr;
  last_steps_ = result->outcome.steps;
  power_points_.add(result->outcome.power_points);
  return result->outcome;
}

}  // namespace heddle::detail
