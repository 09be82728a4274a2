#include "search/patience.hpp"

#include <utility>

namespace heddle::detail {
namespace {

/// The last of so many random runs, if each has this ending.
std::optional<Outcome> if_all_end(Runner& runner, Ending ending, std::uint64_t seed,
                                  std::uint64_t runs) {
  const Outcome* last = nullptr;
  for (std::uint64_t index = 0; index < runs; ++index) {
    // With no end of steps expected, no stall comes, which would be a cause of its own.
    const SampledRun request{
        .seed = derive(seed, index), .expected_steps = UINT64_MAX / 2, .may_forget_choices = true};
    last = &runner.run({request}).outcome;
    if (last->ending != ending) return std::nullopt;
  }
  return *last;
}

}  // namespace

bool Patience::doubts(const Outcome& outcome) const {
  // A data race is one whatever the time.
  return outcome.failed() && outcome.hurried && outcome.property != "data_race" &&
         !confirmed_.contains(outcome.property);
}

std::optional<Outcome> Patience::try_to_excuse(Runner& runner, const Outcome& failure) {
  constexpr std::uint64_t hasty_runs = 8;
  constexpr std::uint64_t patient_runs = 2;
  const std::uint64_t seed = failure.digest();
  bool& patient = runner.rules().extra_steps.patient;
  if (!patient && if_all_end(runner, Ending::failed, seed, hasty_runs)) {
    patient = true;
    if (std::optional<Outcome> pass = if_all_end(runner, Ending::passed, seed, patient_runs)) {
      pass->new_extra_steps.patient = true;
      return pass;
    }
    patient = false;
  }
  confirmed_.insert(failure.property);
  return std::nullopt;
}

}  // namespace heddle::detail
