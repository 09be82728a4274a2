#include "search/exhaustive.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {

const Outcome& Exhaustive::run(Runner& runner) {
  depth_ = 0;
  preemptions_ = 0;
  tasks_.clear();
  ready_.clear();
  steps_.clear();
  node_of_step_.clear();
  const Outcome& outcome = runner.run(*this, nullptr);
  if (!diverged_at_ && depth_ < path_.size() && !outcome.failed()) diverged_at_ = steps_.size();
  if (outcome.failed() || diverged_at_) return outcome;

  // A run that was cut short says nothing of what the other tasks would have done.
  if (outcome.cut_short && outcome.ending != Ending::stopped) {
    on_touch(world, true);
    Node& last = path_[node_of_step_.back()];
    if (!bound_) last.to_try.insert(last.enabled.begin(), last.enabled.end());
  }
  for (std::size_t step = first_new_step_; step < steps_.size(); ++step) {
    path_[node_of_step_[step]].footprint.add(steps_[step].footprint);
  }
  if (!bound_)
    find_races(steps_, first_new_step_,
               [this](auto step, auto starters) { schedule(step, starters); });
  backtrack();
  return outcome;
}

void Exhaustive::schedule(std::size_t step, std::span<const TaskId> starters) {
  Node& node = path_[node_of_step_[step]];
  std::optional<TaskId> first;
  for (const TaskId task : starters) {
    if (!std::ranges::binary_search(node.enabled, task)) continue;
    if (node.asleep.contains(task) || node.to_try.contains(task)) return;
    if (!first) first = task;
  }
  if (first) node.to_try.insert(*first);
}

void Exhaustive::backtrack() {
  for (; !path_.empty(); path_.pop_back()) {
    Node& node = path_.back();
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
    const auto later = std::ranges::upper_bound(node_of_step_, path_.size() - 1);
    first_new_step_ = static_cast<std::size_t>(later - node_of_step_.begin()) - 1;
    return;
  }
  finished_ = true;
}

void Exhaustive::on_ready(TaskState& task) {
  if (task.id == tasks_.size()) tasks_.push_back(&task);
  ready_.emplace(task.id, &task);
}

bool Exhaustive::extend(std::vector<TaskId> enabled) {
  Node node{.choice = {}, .enabled = std::move(enabled)};
  const TaskState* last = steps_.empty() ? nullptr : tasks_[steps_.back().task];
  if (last != nullptr && !bound_) {
    for (const auto& [task, footprint] : path_[node_of_step_.back()].asleep) {
      if (!footprint.conflicts_with(steps_.back().footprint)) node.asleep.emplace(task, footprint);
    }
  }
  const auto awake = [&](TaskId task) { return !node.asleep.contains(task); };
  const auto first = std::ranges::find_if(node.enabled, awake);
  if (first == node.enabled.end()) return false;
  const bool goes_on = last != nullptr && last->contends && awake(last->id);
  node.choice.task = goes_on ? last->id : *first;
  node.to_try = {node.choice.task};
  if (bound_ && (!goes_on || last->op == Op::yield || preemptions_ < *bound_)) {
    node.to_try.insert(node.enabled.begin(), node.enabled.end());
  } else if (bound_ && node.enabled.size() > 1) {
    omission_ = fmt::format("schedules with more preemptions than {} were left out", *bound_);
  }
  path_.push_back(std::move(node));
  return true;
}

TaskState* Exhaustive::pick_task() {
  std::vector<TaskId> enabled;
  for (const auto& [id, task] : ready_) {
    if (task->can_move()) enabled.push_back(id);
  }
  if (depth_ == path_.size()) {
    if (!extend(std::move(enabled))) return nullptr;
  } else if (path_[depth_].enabled != enabled) {
    diverged_at_ = steps_.size() + 1;
    return nullptr;
  }
  TaskState* task = ready_.extract(path_[depth_].choice.task).mapped();
  if (!steps_.empty()) {
    const TaskState* last = tasks_[steps_.back().task];
    preemptions_ += last != task && last->contends && last->op != Op::yield ? 1 : 0;
  }
  node_of_step_.push_back(depth_++);
  steps_.push_back({move_of(*task)});
  return task;
}

Move Exhaustive::move_of(const TaskState& task) {
  Move move{.task = task.id, .object = task.object_id, .gate_open = task.gate->open};
  move.cancelled = task.cancellable && task.cancellation == Cancellation::requested;
  const bool due = task.interrupted && !move.cancelled;
  if (!due) move.gate = task.gate;
  move.footprint.add(world, false);
  if (task.object_id != clock_id) move.footprint.add(task.object_id, traits(task.op).writes);
  if (task.cancellable) move.footprint.add(task.self.id, false);
  return move;
}

std::uint64_t Exhaustive::pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound) {
  if (depth_ == path_.size()) {
    const bool drawn = kind == ChoiceKind::draw_seed || kind == ChoiceKind::draw_size;
    path_.push_back(
        {{.kind = kind, .task = task.id, .value = drawn ? rng_.up_to(bound) : 0, .bound = bound}});
  }
  const Choice& choice = path_[depth_++].choice;
  if (choice.kind == kind && choice.bound == bound) return choice.value;
  diverged_at_ = steps_.size();
  has_no_value = true;
  return 0;
}

std::uint64_t Exhaustive::pick_stall(std::optional<double> /*chance*/, const TaskState& /*task*/,
                                     std::uint64_t /*bound*/) {
  omission_ = "stalls were left out; turn them off to cover all the rest";
  return 0;
}

void Exhaustive::on_touch(std::uint32_t object, bool writes) {
  if (!steps_.empty()) steps_.back().footprint.add(object, writes);
}

void Exhaustive::on_gate(const Gate& gate) { steps_.back().toggled.push_back(&gate); }

void Exhaustive::on_enable(const TaskState& task) {
  if (steps_.empty()) return;
  steps_.back().enabled.push_back(task.id);
  // A waiter that was free to time out or be cancelled loses that step to the notification.
  Node& node = path_[node_of_step_.back()];
  if (!bound_ && std::ranges::binary_search(node.enabled, task.id)) node.to_try.insert(task.id);
}

void Exhaustive::on_quiet() {
  if (steps_.empty() || std::exchange(steps_.back().then_quiet, true)) return;
  for (const TaskState* task : tasks_) {
    if (task->blocked()) steps_.back().waiting.push_back(move_of(*task));
  }
}

void Exhaustive::on_spin() {
  omission_ = "schedules in which a task spins for longer were left out";
}

}  // namespace heddle::detail
