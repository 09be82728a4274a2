#include "search/exhaustive.hpp"

#include <algorithm>

#include "search/reversible_races.hpp"

namespace heddle::detail {
namespace {

/// Sees to it that one of `initials` is tried at `node`, unless one has been already.
void try_one_of(PathNode& node, std::span<const TaskId> initials) {
  std::optional<TaskId> first;
  for (const TaskId task : initials) {
    if (!std::ranges::binary_search(node.enabled, task)) continue;
    if (node.asleep.contains(task) || node.to_try.contains(task)) return;
    if (!first) first = task;
  }
  if (first) node.to_try.insert(*first);
}

}  // namespace

const Outcome& Exhaustive::run(Runner& runner) {
  RunResult& result = runner.run({ExhaustiveRun{path_, bound_, rng_}});
  const Outcome& outcome = result.outcome;
  if (outcome.failed() || !result.exploration) return outcome;
  Exploration& found = *result.exploration;
  rng_ = found.rng;
  if (!found.omission.empty()) omission_ = found.omission;
  diverged_at_ = found.diverged_at;
  if (!diverged_at_ && found.depth < path_.size()) diverged_at_ = found.steps.size();
  if (diverged_at_) return outcome;

  std::ranges::move(found.new_nodes, std::back_inserter(path_));
  add_alternatives(found, outcome);
  backtrack(found.node_of_step);
  return outcome;
}

void Exhaustive::add_alternatives(Exploration& found, const Outcome& outcome) {
  const auto node_of = [&](std::size_t step) -> PathNode& {
    return path_[found.node_of_step[step]];
  };
  // A run that was cut short says nothing of what the other tasks would have done.
  std::vector<std::size_t> cuts = found.boot_ends;
  if (outcome.cut_short && outcome.ending != Ending::stopped)
    cuts.push_back(found.steps.size() - 1);
  for (const std::size_t step : cuts) {
    found.steps[step].footprint.add(Footprint::everything, true);
    PathNode& last = node_of(step);
    if (!bound_) last.to_try.insert(last.enabled.begin(), last.enabled.end());
  }
  for (std::size_t step = first_new_step_; step < found.steps.size(); ++step) {
    PathNode& node = node_of(step);
    node.footprint.add(found.steps[step].footprint);
    // A task that was runnable loses its pending step when it is notified or killed.
    for (const TaskId task : found.steps[step].enabled) {
      if (!bound_ && std::ranges::binary_search(node.enabled, task)) node.to_try.insert(task);
    }
  }
  if (bound_) return;
  find_races(found.steps, first_new_step_,
             [&](std::size_t step, auto initials) { try_one_of(node_of(step), initials); });
}

void Exhaustive::backtrack(std::span<const std::size_t> node_of_step) {
  for (; !path_.empty(); path_.pop_back()) {
    PathNode& node = path_.back();
    Choice& choice = node.choice;
    if (choice.kind == ChoiceKind::step) {
      node.asleep[choice.task] = std::exchange(node.footprint, {});
      const auto next = std::ranges::find_if(
          node.to_try, [&](TaskId task) { return !node.asleep.contains(task); });
      if (next == node.to_try.end()) continue;
      choice.task = *next;
    } else if (choice.kind == ChoiceKind::draw_seed) {
      choice.value = rng_.next();
    } else if (choice.kind == ChoiceKind::draw_size || choice.kind == ChoiceKind::draw_path ||
               choice.value++ == choice.bound) {
      continue;
    }
    const auto later = std::ranges::upper_bound(node_of_step, path_.size() - 1);
    first_new_step_ = static_cast<std::size_t>(later - node_of_step.begin()) - 1;
    return;
  }
  finished_ = true;
}

}  // namespace heddle::detail
