#include "search/replay.hpp"

#include <fmt/format.h>

#include <vector>

#include "search/ready_set.hpp"

namespace heddle::detail {
namespace {

std::string describe(const Choice& choice, std::string_view task) {
  if (choice.kind == ChoiceKind::step) {
    return fmt::format("{} does \"{}\" on object #{}", task, traits(choice.op).name, choice.value);
  }
  return fmt::format("{} makes a \"{}\" choice from 0 to {}", task,
                     choice_kind_names[static_cast<std::size_t>(choice.kind)], choice.bound);
}

class Replayer final : public Strategy {
 public:
  Replayer(std::span<const Choice> choices, std::span<const TaskLabel> labels)
      : choices_(choices), labels_(labels) {}

  void on_ready(TaskState& task) override {
    ready_.add(task);
    if (task.id >= tasks_.size()) tasks_.resize(task.id + 1);
    tasks_[task.id] = &task;
  }

  TaskState* pick_task() override {
    if (choices_.empty()) return ready_.take(ready_.dullest());
    const Choice& next = choices_.front();
    TaskState* task = next.kind == ChoiceKind::step ? ready_.movable(next.task) : nullptr;
    if (task == nullptr) {
      // The message should name a task that can move.
      TaskState& other = ready_.dullest();
      if (!other.can_move()) return ready_.take(other);
      diverge(describe_instead(next, other));
      return nullptr;
    }
    if (task->op != next.op || task->object_id != next.value) {
      diverge(describe({.op = task->op, .value = task->object_id}, task->name));
      return nullptr;
    }
    ++steps_;
    choices_ = choices_.subspan(1);
    return ready_.take(*task);
  }

  std::uint64_t pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound) override {
    if (choices_.empty()) return 0;
    const Choice& next = choices_.front();
    if (next.kind != kind || next.task != task.id || next.bound != bound) {
      diverge(describe({.kind = kind, .bound = bound}, task.name));
      has_no_value = true;
      return 0;
    }
    choices_ = choices_.subspan(1);
    return next.value;
  }

  std::uint64_t pick_stall(std::optional<double> /*chance*/, const TaskState& task,
                           std::uint64_t bound) override {
    if (choices_.empty() || choices_.front().kind != ChoiceKind::stall) return 0;
    return pick_value(ChoiceKind::stall, task, bound);
  }

  /// A run that fails early has still failed; one that passes early has left choices unused.
  std::optional<Divergence> conclude(const Outcome& outcome) {
    if (!divergence_ && !choices_.empty() && !outcome.failed()) diverge("the run has ended");
    return divergence_;
  }

 private:
  [[nodiscard]] std::string describe_instead(const Choice& next, const TaskState& other) const {
    if (next.kind != ChoiceKind::step) return other.name + " takes a step first";
    if (next.task >= tasks_.size()) return "there is no such task";
    return tasks_[next.task]->name + (tasks_[next.task]->finished() ? " has ended" : " cannot run");
  }

  void diverge(std::string found) {
    const Choice& next = choices_.front();
    const std::string task =
        next.task < labels_.size() ? labels_[next.task].name : fmt::format("task {}", next.task);
    divergence_ = {steps_ + (next.kind == ChoiceKind::step ? 1 : 0), describe(next, task),
                   std::move(found)};
  }

  std::span<const Choice> choices_;
  std::span<const TaskLabel> labels_;
  ReadySet ready_;
  std::vector<const TaskState*> tasks_;
  std::uint64_t steps_ = 0;
  std::optional<Divergence> divergence_;
};

}  // namespace

Replay replay_choices(Runner& runner, std::span<const Choice> choices,
                      std::span<const TaskLabel> tasks, Journal* journal) {
  Replayer replayer(choices, tasks);
  const Outcome& outcome = runner.run(replayer, journal);
  return {outcome, replayer.conclude(outcome)};
}

}  // namespace heddle::detail
