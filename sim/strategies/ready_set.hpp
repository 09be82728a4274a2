#pragma once

#include <map>

#include "kernel/task.hpp"

namespace heddle::detail {

/// The ready tasks, for strategies that know which one they want.
class ReadySet {
 public:
  void clear() {
    tasks_.clear();
    last_ = 0;
  }
  void add(TaskState& task) { tasks_.emplace(task.id, &task); }

  /// The task with this id, if it is here and runnable.
  [[nodiscard]] TaskState* runnable_task(TaskId id) const {
    const auto found = tasks_.find(id);
    return found != tasks_.end() && found->second->runnable() ? found->second : nullptr;
  }
  TaskState* take(TaskState& task) {
    tasks_.erase(task.id);
    if (task.runnable()) last_ = task.id;
    return &task;
  }

  /// The task that ran last if it can go on, and otherwise the oldest.
  [[nodiscard]] TaskState& simplest() const {
    TaskState* last = runnable_task(last_);
    return last != nullptr ? *last : *tasks_.begin()->second;
  }

 private:
  std::map<TaskId, TaskState*> tasks_;
  TaskId last_ = 0;
};

}  // namespace heddle::detail
