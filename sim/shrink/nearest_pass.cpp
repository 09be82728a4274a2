#include "shrink/nearest_pass.hpp"

#include <algorithm>

#include "shrink/effort.hpp"

namespace heddle::detail {
namespace {

class PassFinder {
 public:
  PassFinder(Runner& runner, const Outcome& failure)
      : runner_(runner), failure_(failure), plan_(failure.choices, failure.tasks) {}

  /// The kinds of change come in the order of how much they tell about a bug.
  std::optional<std::vector<Choice>> find() {
    change_picks([](const Pick& pick) { return is_fault(pick.kind) ? 0 : pick.value; });
    for (std::size_t index = plan_.turns.size(); index-- > 0 && searching();) {
      if (plan_.turns[index].until != Turn::until_blocked)
        attempt([&](Plan& plan) { plan.turns[index].until = Turn::until_blocked; });
    }
    for (std::size_t index = 0; index < plan_.picks.size() && searching(); ++index) {
      if (plan_.picks[index].kind == ChoiceKind::action && plan_.picks[index].value != 0)
        attempt([&](Plan& plan) { plan.erase_actions(index, 1); });
    }
    change_picks([](const Pick& pick) { return pick.value - (is_plain(pick) && pick.value != 0); });
    change_picks([](const Pick& pick) { return pick.value + is_plain(pick); });
    for (std::size_t index = plan_.turns.size(); index-- > 1 && searching();)
      attempt([&](Plan& plan) { std::swap(plan.turns[index - 1], plan.turns[index]); });
    // Letting another task in early helps where tasks in a row are what fails.
    for (std::size_t index = plan_.turns.size(); index-- > 1 && searching();) {
      for (std::uint64_t sooner = 1; sooner <= 8 && sooner < plan_.turns[index - 1].reached;
           ++sooner)
        attempt([&](Plan& plan) {
          plan.turns[index - 1].until = plan.turns[index - 1].reached - sooner;
        });
      for (std::size_t other = 0; other + 1 < index && searching(); ++other)
        attempt([&](Plan& plan) { std::swap(plan.turns[other], plan.turns[index]); });
    }
    change_picks([](const Pick& pick) { return is_plain(pick) ? UINT64_MAX : pick.value; });
    return std::move(found_);
  }

 private:
  static bool is_plain(const Pick& pick) {
    return pick.kind == ChoiceKind::value || pick.kind == ChoiceKind::waiter;
  }
  [[nodiscard]] bool searching() const { return !found_ && runs_ < 200 && steps_ < 2'000'000; }

  template <class Change>
  void change_picks(Change change) {
    for (std::size_t index = plan_.picks.size(); index-- > 0 && searching();) {
      const std::uint64_t value = change(plan_.picks[index]);
      if (value != plan_.picks[index].value)
        attempt([&](Plan& plan) { plan.picks[index].value = value; });
    }
  }

  template <class Edit>
  void attempt(Edit edit) {
    if (!searching()) return;
    Plan plan = plan_;
    edit(plan);
    const Outcome& outcome = runner_.run({GuidedRun{&plan, 20 * failure_.steps + 20'000}}).outcome;
    ++runs_;
    steps_ += effort_of(outcome);
    if (outcome.ending == Ending::passed) found_ = outcome.choices;
  }

  Runner& runner_;
  const Outcome& failure_;
  Plan plan_;
  std::uint64_t runs_ = 0;
  std::uint64_t steps_ = 0;
  std::optional<std::vector<Choice>> found_;
};

}  // namespace

std::optional<std::vector<Choice>> nearest_pass(Runner& runner, const Outcome& failure) {
  return PassFinder(runner, failure).find();
}

}  // namespace heddle::detail
