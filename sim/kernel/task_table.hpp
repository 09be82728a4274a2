#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <optional>
#include <vector>

#include "kernel/local_clock.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Hears of the tasks that join a process.
class ProcessOwner {
 public:
  /// Called before `task` can take its first step.
  virtual void on_spawn(TaskState& task) = 0;

 protected:
  ~ProcessOwner() = default;
};

/// Tasks that can be killed or paused together. A task belongs to the process of the one that
/// spawned it, unless it is given another.
struct Process {
  ProcessOwner* owner = nullptr;
  LocalClock* clock = nullptr;  ///< Null unless it has clocks of its own.
  bool killed = false;
  bool paused = false;
};

/// The tasks and the processes of one run.
class TaskTable {
 public:
  /// Memory for tasks, which outlives a run so that spawning seldom allocates.
  using Storage = std::vector<std::unique_ptr<std::optional<TaskState>>>;

  explicit TaskTable(Storage& storage) : storage_(storage) {}

  /// Without a name, the task is called after its id.
  TaskState& add(std::uint64_t key, Process& process, std::string_view name);
  void count_finished() { --unfinished_count_; }

  [[nodiscard]] TaskState& operator[](TaskId id) const { return **storage_[id]; }
  [[nodiscard]] TaskId size() const { return size_; }
  [[nodiscard]] TaskId unfinished_count() const { return unfinished_count_; }
  /// The oldest first, but those that only wait for another task to end come last: they are the
  /// least likely cause of a failure.
  [[nodiscard]] std::vector<TaskState*> unfinished() const;

  /// The process of the body, which cannot be killed.
  [[nodiscard]] Process& root_process() { return root_; }
  /// The process lasts as long as the run.
  Process& add_process(ProcessOwner* owner = nullptr) {
    return others_.emplace_front(Process{owner});
  }
  [[nodiscard]] bool has_killed_process() const;

 private:
  Storage& storage_;
  TaskId size_ = 0;
  TaskId unfinished_count_ = 0;
  Process root_;
  std::forward_list<Process> others_;
};

}  // namespace heddle::detail
