#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/draw_ahead.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// The storage behind every `TaskList`, kept from run to run so that waiting allocates nothing.
/// `Slot` is the member in which a task keeps its position.
template <std::uint32_t SchedulingState::*Slot>
class TaskLists {
 public:
  [[nodiscard]] std::span<TaskState* const> operator[](TaskList list) const {
    return lists_[list.index];
  }

  void add(TaskList& list, TaskState& task) {
    if (list.empty()) list.index = take_free_list();
    std::vector<TaskState*>& tasks = lists_[list.index];
    task.scheduling.*Slot = static_cast<std::uint32_t>(tasks.size());
    tasks.push_back(&task);
  }

  void remove(TaskList& list, TaskState& task) {
    std::vector<TaskState*>& tasks = lists_[list.index];
    tasks[task.scheduling.*Slot] = tasks.back();
    tasks.back()->scheduling.*Slot = task.scheduling.*Slot;
    tasks.pop_back();
    if (tasks.empty()) clear(list);
  }

  /// Takes a random task out of a long list.
  TaskState& draw(TaskList list, Rng& rng) {
    std::vector<TaskState*>& tasks = lists_[list.index];
    TaskState* task =
        draw_ahead(tasks.data(), tasks.size(), rng, [](TaskState& moved, std::size_t slot) {
          moved.scheduling.*Slot = static_cast<std::uint32_t>(slot);
        });
    tasks.pop_back();
    return *task;
  }

  void clear(TaskList& list) {
    lists_[list.index].clear();
    free_.push_back(list.index);
    list.index = 0;
  }

 private:
  std::uint32_t take_free_list() {
    if (free_.empty()) {
      lists_.emplace_back();
      return static_cast<std::uint32_t>(lists_.size() - 1);
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }

  std::vector<std::vector<TaskState*>> lists_{1};  // List 0 stays empty.
  std::vector<std::uint32_t> free_;
};

}  // namespace heddle::detail
