#include "strategies/path_follower.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {
namespace {

Transition transition_of(const TaskState& task) {
  const PendingStep& step = task.pending;
  Transition transition{.task = task.id, .object = step.object_id, .gate_open = step.gate->open};
  transition.cancelled = step.cancellable && task.cancellation == Cancellation::requested;
  const bool due = step.interrupted && !transition.cancelled;
  if (!due) transition.gate = reinterpret_cast<GateId>(step.gate);
  transition.footprint.add(Footprint::everything, false);
  if (step.object_id != clock_id) transition.footprint.add(step.object_id, traits(step.op).writes);
  if (step.cancellable) transition.footprint.add(task.self.id, false);
  return transition;
}

}  // namespace

void PathFollower::observe(Execution& run) {
  run_ = &run;
  run.observers.add(*this);
}

void PathFollower::on_ready(TaskState& task) { ready_.emplace(task.id, &task); }

/// False if every enabled task is asleep, so that the run can show nothing new.
bool PathFollower::extend(std::vector<TaskId> enabled) {
  PathNode node{.choice = {}, .enabled = std::move(enabled)};
  const TaskState* last = last_task();
  if (last != nullptr && !bound_) {
    for (const auto& [task, footprint] : node_at(found_.node_of_step.back()).asleep) {
      if (!footprint.conflicts_with(found_.steps.back().footprint))
        node.asleep.emplace(task, footprint);
    }
  }
  const auto awake = [&](TaskId task) { return !node.asleep.contains(task); };
  const auto first = std::ranges::find_if(node.enabled, awake);
  if (first == node.enabled.end()) return false;
  const bool goes_on = last != nullptr && last->pending.preemptible && awake(last->id);
  node.choice.task = goes_on ? last->id : *first;
  node.to_try = {node.choice.task};
  if (bound_ && (!goes_on || last->pending.op == Op::yield || preemptions_ < *bound_)) {
    node.to_try.insert(node.enabled.begin(), node.enabled.end());
  } else if (bound_ && node.enabled.size() > 1) {
    found_.omission = fmt::format("schedules with more preemptions than {} were left out", *bound_);
  }
  found_.new_nodes.push_back(std::move(node));
  return true;
}

TaskState* PathFollower::pick_task(bool /*all_runnable*/) {
  std::vector<TaskId> enabled;
  for (const auto& [id, task] : ready_) {
    if (task->runnable()) enabled.push_back(id);
  }
  if (found_.depth >= path_.size()) {
    if (!extend(std::move(enabled))) return nullptr;
  } else if (path_[found_.depth].enabled != enabled) {
    found_.diverged_at = found_.steps.size() + 1;
    return nullptr;
  }
  TaskState* task = ready_.extract(node_at(found_.depth).choice.task).mapped();
  if (const TaskState* last = last_task(); last != nullptr && last != task)
    preemptions_ += last->pending.preemptible && last->pending.op != Op::yield ? 1 : 0;
  found_.node_of_step.push_back(found_.depth++);
  found_.steps.push_back({transition_of(*task)});
  return task;
}

std::optional<std::uint64_t> PathFollower::pick_value(ChoiceKind kind, const TaskState& task,
                                                      std::uint64_t bound) {
  if (found_.depth >= path_.size()) {
    const bool drawn = kind == ChoiceKind::draw_seed || kind == ChoiceKind::draw_size;
    const std::uint64_t value = drawn ? found_.rng.up_to(bound) : 0;
    found_.new_nodes.push_back({{.kind = kind, .task = task.id, .value = value, .bound = bound}});
  }
  const Choice& choice = node_at(found_.depth++).choice;
  if (choice.kind == kind && choice.bound == bound) return choice.value;
  found_.diverged_at = found_.steps.size();
  return std::nullopt;
}

std::optional<std::uint64_t> PathFollower::pick_stall(std::optional<double> /*chance*/,
                                                      const TaskState& /*task*/,
                                                      std::uint64_t /*bound*/) {
  found_.omission = "stalls were left out; turn them off to cover all the rest";
  return 0;
}

void PathFollower::on_spawn(const TaskState& task) { on_notify(task); }

// A yield or a sleep is how tests let tasks interleave over plain data, which is invisible. The
// clock stands in for all such data.
void PathFollower::before_step(const TaskState& /*task*/, Op next) {
  if (next == Op::yield) on_touch(&run_->clock, true);
}

void PathFollower::on_step(const TaskState& task) {
  if (task.pending.op == Op::yield || task.pending.op == Op::sleep) on_touch(&run_->clock, true);
  if (run_->unguarded_data != nullptr && !task.in_interpreter) on_touch(run_->unguarded_data, true);
}

void PathFollower::on_touch(const Object* object, bool writes) {
  if (found_.steps.empty()) return;
  found_.steps.back().footprint.add(object != nullptr ? object->id : Footprint::everything, writes);
}

void PathFollower::on_gate_change(const Gate& gate) {
  found_.steps.back().toggled.push_back(reinterpret_cast<GateId>(&gate));
}

void PathFollower::on_notify(const TaskState& task) {
  if (!found_.steps.empty()) found_.steps.back().enabled.push_back(task.id);
}

void PathFollower::on_kill(const TaskState& task) {
  on_notify(task);
  if (task.blocked()) found_.steps.back().waiting.push_back(transition_of(task));
}

void PathFollower::on_spin() {
  found_.omission = "schedules in which a task spins for longer were left out";
}

void PathFollower::on_idle() {
  if (found_.steps.empty() || std::exchange(found_.steps.back().then_idle, true)) return;
  for (TaskId id = 0; id < run_->tasks.size(); ++id) {
    if (run_->tasks[id].blocked())
      found_.steps.back().waiting.push_back(transition_of(run_->tasks[id]));
  }
}

}  // namespace heddle::detail
