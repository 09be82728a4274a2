#include "search/portfolio.hpp"

namespace heddle::detail {

Portfolio::Portfolio(std::string_view strategy, std::uint64_t seed) : seed_(seed) {
  using enum Member;
  if (strategy == "auto") {
    rota_ = {pos, hold_back, pct, surw, pos, hold_back, pct, surw, random};
  } else {
    rota_ = {strategy == "pct"    ? pct
             : strategy == "pos"  ? pos
             : strategy == "surw" ? surw
                                  : random};
  }
}

Strategy& Portfolio::begin(Member member) {
  switch (member) {
    case Member::pct:
      pct_.begin_run(profile_);
      return pct_;
    case Member::pos:
      pos_.begin_run();
      return pos_;
    case Member::surw:
      surw_.begin_run(profile_);
      return surw_;
    case Member::hold_back:
      hold_back_.begin_run(profile_);
      return hold_back_;
    default:
      return random_;
  }
}

const Outcome& Portfolio::run(Runner& runner, std::uint64_t index, PlannedValues* pinned) {
  constexpr std::uint64_t first_guess = 32;
  const auto attempt = [&](bool may_forget) -> const Outcome& {
    dice_.begin_run(derive(seed_, index), index % batch_size == 0 ? first_guess : last_steps_,
                    pinned);
    return run_member(runner, index, may_forget);
  };
  const Outcome* outcome = &attempt(pinned == nullptr);
  if (outcome->failed() && outcome->forgotten.count != 0) outcome = &attempt(false);
  last_steps_ = outcome->steps;
  return *outcome;
}

const Outcome& Portfolio::run_member(Runner& runner, std::uint64_t index, bool may_forget) {
  random_.begin_run();
  random_.may_forget = pilot_.may_forget = may_forget;
  if (rota_.front() == Member::random) return runner.run(random_, nullptr);
  if (index % batch_size == 0) {
    pilot_.begin_run(profile_);
    // What it learns takes memory.
    pilot_.relief = {1'000'000, &random_};
    const Outcome& outcome = runner.run(pilot_, nullptr);
    profile_.conclude();
    return outcome;
  }
  Strategy& strategy = begin(rota_[(index % batch_size - 1) % rota_.size()]);
  // All but a random walk can starve a task for ever, which would look like a bug.
  if (&strategy != &random_) strategy.relief = {4 * profile_.steps + 1000, &random_};
  strategy.may_forget = may_forget;
  return runner.run(strategy, nullptr);
}

}  // namespace heddle::detail
