#pragma once

#include <map>
#include <memory_resource>
#include <vector>

#include "kernel/execution.hpp"
#include "memory/clock_slots.hpp"
#include "memory/task_memory.hpp"

namespace heddle::detail {

/// The order among the tasks of one run.
///
/// Locks and atomics of the program say themselves what they acquire and release. heddle's own
/// primitives do not, so this observes their steps. They are inlined into instrumented code, which
/// touches their insides after the step. So each use acquires at once, but releases only when the
/// task comes to its next step.
class HappensBefore final : public StepObserver {
 public:
  HappensBefore(Execution& run, std::pmr::memory_resource& memory);

  /// Tasks must be added in the order of their ids. `parent` is null for the body.
  void add_task(TaskMemory& task, TaskMemory* parent);
  /// Releases all that a task which is about to finish has done to those who join it.
  void finish_task(TaskMemory& task);
  /// Gives back the clock of a task that has finished, once nobody will acquire that any more.
  void retire_task(TaskMemory& task);
  [[nodiscard]] TaskMemory& memory_of(const TaskState& task) const { return *tasks_[task.id]; }

  /// For synchronisation that happened where it could not be seen.
  void acquire_everything(TaskMemory& self);

  /// A pipe, a socket or a file, by two numbers that tell it from the others.
  using Channel = std::pair<std::uint64_t, std::uint64_t>;
  /// What those who have written to each have released.
  std::pmr::map<Channel, VectorClock> channels;
  ClockSlots slots;
  /// What prebuilt code may have published, unseen, as threads ended.
  VectorClock published_at_exit;
  /// libstdc++ counts references to an exception unseen, so all who drop one are ordered by this.
  VectorClock exceptions;

 private:
  void before_step(const TaskState& task, Op next) override;
  void on_step(const TaskState& task) override;
  void on_touch(const Object* object, bool writes) override;
  void on_catch_up() override;
  void use(TaskMemory& self, const Object& object);
  void release_used_objects(TaskMemory& self);
  VectorClock& clock_of(std::uint32_t object);

  Execution& run_;
  std::pmr::memory_resource& memory_;
  std::pmr::vector<TaskMemory*> tasks_;
  std::pmr::map<std::uint32_t, VectorClock> object_clocks_;
};

}  // namespace heddle::detail
