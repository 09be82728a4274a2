#include "search/portfolio.hpp"

#include <algorithm>
#include <array>

#include "search/determinism.hpp"

namespace heddle::detail {
namespace {

std::span<const SamplerKind> rotation_for(std::string_view strategy) {
  using enum SamplerKind;
  static constexpr std::array all{pos, hold_back, pct, surw, pos, hold_back, pct, surw, random};
  if (strategy == "auto") return all;
  const SamplerKind only = strategy == "pct"    ? pct
                           : strategy == "pos"  ? pos
                           : strategy == "surw" ? surw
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

Portfolio::Portfolio(std::string_view strategy, std::uint64_t seed)
    : seed_(seed), rotation_(rotation_for(strategy)) {}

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
    // All but a random walk can starve a task for ever, which would look like a bug.
    if (request.sampler != SamplerKind::random) request.random_after = 4 * profile_->steps + 1000;
  }
}

const Outcome& Portfolio::run(Runner& runner, std::uint64_t index, const Plan* pinned) {
  Request request;
  SampledRun& sampled = std::get<SampledRun>(request.choices);
  if (index % batch_size == 0) power_points_ = {};
  describe_run(index, pinned, sampled);
  RunResult* result = &runner.run(request);
  if (result->outcome.failed() && result->outcome.forgotten.count != 0)
    result = &repeat_long_failure(runner, request, result->outcome);
  if (sampled.sampler == SamplerKind::pilot) profile_ = std::move(result->profile);
  last_steps_ = result->outcome.steps;
  power_points_.add(result->outcome.power_points);
  return result->outcome;
}

}  // namespace heddle::detail
