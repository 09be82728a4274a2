#include "strategies/replay.hpp"

#include <fmt/format.h>

#include "kernel/operation.hpp"

namespace heddle::detail {
namespace {

std::string describe(const Choice& choice, std::string_view task) {
  if (choice.kind == ChoiceKind::step) {
    return fmt::format("{} does \"{}\" on object #{}", task, traits(choice.op).name, choice.value);
  }
  return fmt::format("{} makes a \"{}\" choice from 0 to {}", task,
                     choice_kind_names[static_cast<std::size_t>(choice.kind)], choice.bound);
}

}  // namespace

void Replayer::on_ready(TaskState& task) {
  ready_.add(task);
  if (task.id >= tasks_.size()) tasks_.resize(task.id + 1);
  tasks_[task.id] = &task;
}

TaskState* Replayer::pick_task(bool /*all_runnable*/) {
  if (choices_.empty()) return ready_.take(ready_.simplest());
  const Choice& next = choices_.front();
  TaskState* task = next.kind == ChoiceKind::step ? ready_.runnable_task(next.task) : nullptr;
  if (task == nullptr) {
    // The message should name a runnable task.
    TaskState& other = ready_.simplest();
    if (!other.runnable()) return ready_.take(other);
    diverge(describe_instead(next, other));
    return nullptr;
  }
  if (const PendingStep& step = task->pending; step.op != next.op || step.object_id != next.value) {
    diverge(describe({.op = step.op, .value = step.object_id}, task->name));
    return nullptr;
  }
  ++steps_;
  choices_ = choices_.subspan(1);
  return ready_.take(*task);
}

std::optional<std::uint64_t> Replayer::pick_value(ChoiceKind kind, const TaskState& task,
                                                  std::uint64_t bound) {
  if (choices_.empty() || (is_sparse(kind) && choices_.front().kind != kind)) return 0;
  const Choice& next = choices_.front();
  if (next.kind != kind || next.task != task.id || next.bound != bound) {
    diverge(describe({.kind = kind, .bound = bound}, task.name));
    return std::nullopt;
  }
  choices_ = choices_.subspan(1);
  return next.value;
}

std::optional<std::uint64_t> Replayer::pick_stall(std::optional<double> /*chance*/,
                                                  const TaskState& task, std::uint64_t bound) {
  return pick_value(ChoiceKind::stall, task, bound);
}

std::optional<Divergence> Replayer::finish(const Outcome& outcome) {
  if (!divergence_ && !choices_.empty() && !outcome.failed()) diverge("the run has ended");
  return divergence_;
}

std::string Replayer::describe_instead(const Choice& next, const TaskState& other) const {
  if (next.kind != ChoiceKind::step) return other.name + " takes a step first";
  if (next.task >= tasks_.size()) return "there is no such task";
  return tasks_[next.task]->name + (tasks_[next.task]->finished() ? " has ended" : " cannot run");
}

void Replayer::diverge(std::string found) {
  const Choice& next = choices_.front();
  const std::string task =
      next.task < labels_.size() ? labels_[next.task].name : fmt::format("task {}", next.task);
  divergence_ = {steps_ + (next.kind == ChoiceKind::step ? 1 : 0), describe(next, task),
                 std::move(found)};
}

}  // namespace heddle::detail
