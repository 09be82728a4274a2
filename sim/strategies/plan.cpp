#include "strategies/plan.hpp"

#include <algorithm>

#include "strategies/name_key.hpp"

namespace heddle::detail {

Plan::Plan(std::span<const Choice> choices, std::span<const TaskLabel> tasks) {
  std::vector<std::uint64_t> taken(tasks.size());
  for (const Choice& choice : choices) {
    const std::uint64_t task = tasks[choice.task].key;
    if (choice.kind != ChoiceKind::step) {
      picks.push_back({task, choice.kind, choice.value, taken[choice.task], choice.fault});
      continue;
    }
    if (choice.how != Switch::none || turns.empty()) {
      if (choice.how != Switch::forced && !turns.empty()) turns.back().until = turns.back().reached;
      turns.push_back({task});
    }
    turns.back().reached = taken[choice.task] += choice.op == Op::stall ? 0 : 1;
  }
  // The body's key is 0, so its picks, which usually shape the rest, come first.
  std::ranges::stable_sort(picks, {}, &Pick::task);
}

void Plan::erase_actions(std::size_t first, std::size_t count) {
  const Pick head = picks[first];
  const auto begin = picks.begin() + static_cast<std::ptrdiff_t>(first);
  const auto end = std::find_if(begin, picks.end(), [&](const Pick& pick) {
    return pick.task != head.task || (pick.kind == ChoiceKind::action && count-- == 0);
  });
  const std::uint64_t steps =
      end != picks.end() && end->task == head.task ? end->after - head.after : 0;
  const auto shift = [&](std::uint64_t& taken) {
    if (taken > head.after && taken != Turn::until_blocked)
      taken -= std::min(steps, taken - head.after);
  };
  for (auto later = picks.erase(begin, end); later != picks.end() && later->task == head.task;
       ++later)
    shift(later->after);
  for (Turn& turn : turns) {
    if (turn.task != head.task) continue;
    shift(turn.until);
    shift(turn.reached);
  }
}

PlannedValues::PlannedValues(std::span<const Pick> picks) {
  for (auto pick = picks.rbegin(); pick != picks.rend(); ++pick) {
    // The details of a fault that no longer strikes must not pass to the next one that does.
    if (pick->fault.is_detail()) {
      const auto strike = std::find_if(pick, picks.rend(),
                                       [](const Pick& each) { return !each.fault.is_detail(); });
      if (strike != picks.rend() && strike->value == 0) continue;
    }
    if (is_sparse(pick->kind)) {
      sparse_.push_back(*pick);
    } else {
      has_unnamed_faults_ |= !pick->fault.has_name();
      left_[{pick->task, pick->kind, pick->fault}].push_back(pick->value);
    }
  }
}

std::uint64_t PlannedValues::next(ChoiceKind kind, const TaskState& task, std::uint64_t bound,
                                  FaultId fault) {
  if (is_sparse(kind)) {
    const auto pick = std::ranges::find_if(sparse_, [&](const Pick& each) {
      return each.task == task.key && each.after == task.steps && each.kind == kind;
    });
    return pick != sparse_.end() ? std::min(pick->value, bound) : 0;
  }
  auto found = left_.find({task.key, kind, fault});
  if (found == left_.end()) found = left_.find({name_key(task.name), kind, fault});
  if (found == left_.end() && has_unnamed_faults_)
    found = left_.find({task.key, kind, FaultId::with_only_tag(fault.tag())});
  if (found == left_.end() || found->second.empty()) return 0;
  const std::uint64_t value = found->second.back();
  found->second.pop_back();
  return std::min(value, bound);
}

}  // namespace heddle::detail
