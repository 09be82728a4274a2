#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "search/portfolio.hpp"
#include "strategies/plan.hpp"

namespace heddle::detail {

/// Runs that keep a plan's values and vary its schedule: first the plan itself, then small changes
/// to it, alternating with schedules that are sampled afresh.
class Neighbourhood {
 public:
  Neighbourhood(Runner& runner, const Plan& plan, std::uint64_t seed,
                std::uint64_t most_steps = UINT64_MAX)
      : runner_(runner), plan_(plan), rng_(seed), most_steps_(most_steps) {}

  const Outcome& next();

 private:
  const Outcome& follow(const Plan& plan);
  [[nodiscard]] Plan mutated();

  Runner& runner_;
  const Plan& plan_;
  Rng rng_;
  std::uint64_t most_steps_;
  std::uint64_t tries_ = 0;
  std::uint64_t fresh_runs_ = 0;
  std::optional<Portfolio> portfolio_;
};

/// A number from 1 that is near `number`. An edit or another build shifts a task's steps like this:
/// by a few, or in proportion.
std::uint64_t shifted(std::uint64_t number, Rng& rng);

/// Makes a few small changes to a schedule, which must not be empty.
void vary_turns(std::vector<Turn>& turns, Rng& rng);

struct NearResult {
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  std::optional<Outcome> failure;
  std::string other_property;  ///< One that failed meanwhile, if any did.
};

/// Looks for a failure of `property` in at most `runs` runs around `plan`. It stops sooner if the
/// runs are long.
NearResult search_near(Runner& runner, const Plan& plan, const std::string& property,
                       std::uint64_t runs);

}  // namespace heddle::detail
