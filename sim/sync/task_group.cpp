#include <heddle/task.hpp>

#include "kernel/cancellation.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"

namespace heddle {

using detail::Execution;

TaskGroup::~TaskGroup() {
  Execution* run = detail::current_run;
  if (run == nullptr) return;
  if (awaited_ < tasks_.size()) {
    const Shield shield;
    cancel();
    await_tasks({});
  }
  try {
    throw_new_error();
  } catch (...) {
    fail_with_current_exception(*run, "a task of a group that nobody joined");
  }
}

void TaskGroup::adopt(Task task) {
  detail::TaskState& state = *detail::state_of(task);
  detail::current_run->touch(object_, true);
  state.body.owner = this;
  state.body.on_error = [](void* owner) {
    auto& group = *static_cast<TaskGroup*>(owner);
    if (detail::recording()) detail::add_note("failed: " + detail::describe_current_exception());
    group.errors_.push_back(std::current_exception());
    group.cancel_tasks();
  };
  tasks_.push_back(std::move(task));
  if (cancelled_) request_cancellation(*detail::current_run, state);
}

void TaskGroup::cancel() {
  Execution::current("TaskGroup").step(object_, detail::Op::cancel);
  cancel_tasks();
}

void TaskGroup::cancel_tasks() {
  detail::current_run->touch(object_, true);
  if (std::exchange(cancelled_, true)) return;
  for (const Task& task : tasks_) {
    request_cancellation(*detail::current_run, *detail::state_of(task));
  }
}

bool TaskGroup::await_tasks(detail::Deadline when) {
  Execution& run = Execution::current("TaskGroup");
  run.touch(object_, false);
  // Tasks may add to the group meanwhile, which moves the handles.
  for (std::size_t index = awaited_; index < tasks_.size(); ++index) {
    detail::TaskState& state = *detail::state_of(tasks_[index]);
    if (!unless_cancelled(run.step(state.self, detail::Op::join, state.ended, when.time)))
      return false;
    run.touch(object_, false);
    tasks_[index].joined_ = true;
    awaited_ = std::max(awaited_, index + 1);
  }
  return true;
}

void TaskGroup::throw_new_error() {
  const std::size_t first = std::exchange(errors_thrown_, errors_.size());
  if (first < errors_.size()) std::rethrow_exception(errors_[first]);
}

bool TaskGroup::join_until(detail::Deadline when) {
  try {
    cancellation_point();
    if (!await_tasks(when)) return false;
  } catch (const Cancelled&) {
    cancel();
    await_tasks({});
    throw_new_error();
    throw;
  }
  throw_new_error();
  return true;
}

}  // namespace heddle
