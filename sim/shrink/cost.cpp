#include "shrink/cost.hpp"

#include <algorithm>
#include <functional>

namespace heddle::detail {

Cost::Cost(const Outcome& outcome, const Plan& plan)
    : losses(outcome.losses),
      preemptions(count_preemptions(outcome.choices)),
      steps(outcome.steps),
      turns(plan.turns.size()) {
  for (const Pick& pick : plan.picks) {
    // It is among the losses, as is the one at the end of the program, which takes no choice.
    if (is_power_point(pick)) continue;
    if (is_fault(pick.kind) && pick.value != 0) ++(pick.fault.is_detail() ? details : faults);
    if (is_action(pick)) ++actions;
    if (pick.kind == ChoiceKind::draw_seed) ++inputs;
    if (is_amount(pick.kind)) values.push_back(pick.value);
  }
  inputs += values.size();
  // So that a task which stops sooner, and draws less, is judged by its steps.
  std::erase(values, 0);
  std::ranges::sort(values, std::greater());
}

}  // namespace heddle::detail
