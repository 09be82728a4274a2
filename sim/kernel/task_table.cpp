#include "kernel/task_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace heddle::detail {

TaskState& TaskTable::add(std::uint64_t key, Process& process, std::string_view name) {
  if (size_ == storage_.size()) storage_.push_back(std::make_unique<std::optional<TaskState>>());
  std::optional<TaskState>& slot = *storage_[size_];
  ++unfinished_count_;
  std::array<char, 16> numbered{'t', 'a', 's', 'k'};
  if (name.empty())
    name = {numbered.data(), std::to_chars(&numbered[4], &numbered.back(), size_).ptr};
  return slot.emplace(size_++, key, process, name);
}

std::vector<TaskState*> TaskTable::unfinished() const {
  std::vector<TaskState*> tasks;
  for (TaskId id = 0; id < size_; ++id) {
    if (TaskState& task = (*this)[id]; !task.finished()) tasks.push_back(&task);
  }
  std::ranges::stable_partition(tasks,
                                [](const TaskState* task) { return task->pending.op != Op::join; });
  return tasks;
}

bool TaskTable::has_killed_process() const {
  return std::ranges::any_of(others_, &Process::killed);
}

}  // namespace heddle::detail
