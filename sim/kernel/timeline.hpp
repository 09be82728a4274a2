#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernel/task_table.hpp"
#include "kernel/timer_heap.hpp"

namespace heddle::detail {

/// The virtual time of a run, and all that is due later: the deadlines of tasks, and events that
/// need no task, such as the arrival of a packet.
class Timeline {
 public:
  /// An action runs between steps, when no task is runnable, and before the tasks whose deadline is
  /// the same instant. It may set gates, notify tasks, kill processes and schedule events. It may
  /// not take a step or throw.
  using Action = std::function<void()>;

  struct EventId {
    std::uint32_t slot = 0;
    std::uint64_t serial = 0;  ///< From 1, so a default id names no event.
  };

  Timeline(Nanos start, const TaskTable& tasks, TimerHeap::Storage& storage)
      : now_(start), tasks_(tasks), heap_(storage) {}

  [[nodiscard]] Nanos now() const { return now_; }
  [[nodiscard]] bool empty() const { return heap_.size() == 0; }
  [[nodiscard]] Nanos next_deadline() const { return heap_.next_deadline(); }

  /// Sets a timer for the deadline of the task's pending step.
  void add_deadline(TaskState& task) {
    task.has_timer = true;
    heap_.add(timer_of_task(task.id), task.pending.deadline);
  }
  /// Does nothing if the task has no timer.
  void remove_deadline(TaskState& task) {
    if (task.has_timer) remove_timer_of(task);
  }

  /// A time in the past counts as now.
  EventId schedule(Nanos time, Action action);
  /// False if the event has already happened or been cancelled.
  bool cancel(EventId event);

  /// Moves the time on, but not beyond `next_deadline`. Each task whose deadline that reaches loses
  /// its timer and is passed to `on_deadline`, and each event that it reaches becomes due.
  template <class OnDeadline>
  void advance_to(Nanos time, OnDeadline on_deadline);
  /// Moves the time on without firing anything, for a run that has ended.
  void skip_to(Nanos time) { now_ = std::max(now_, time); }

  [[nodiscard]] std::size_t due_events() const { return due_.size(); }
  /// Runs a due event. They are numbered from 0 in the order in which they were scheduled.
  void run_due_event(std::size_t index);

 private:
  struct Event {
    std::uint64_t serial = 0;  ///< 0 while the slot is free.
    Action action;
  };

  /// Beyond this many timers, it pays to prefetch the memory of their tasks.
  static constexpr std::size_t too_many_for_the_cache = 128;

  // Tasks have the even timers, and events the odd ones.
  static std::size_t timer_of_task(TaskId id) { return 2 * std::size_t{id}; }
  static std::size_t timer_of_event(std::uint32_t slot) { return 2 * std::size_t{slot} + 1; }
  [[nodiscard]] TaskState* task_of(std::size_t timer) const {
    return timer % 2 == 0 ? &tasks_[static_cast<TaskId>(timer / 2)] : nullptr;
  }

  void remove_timer_of(TaskState& task);
  void make_first_event_due();
  Action release(std::uint32_t slot);

  Nanos now_;
  const TaskTable& tasks_;
  TimerHeap heap_;
  std::uint64_t events_scheduled_ = 0;
  std::vector<Event> events_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<std::uint32_t> due_;  ///< Slots, by serial.
};

template <class OnDeadline>
void Timeline::advance_to(Nanos time, OnDeadline on_deadline) {
  now_ = time;
  while (heap_.next_deadline() <= now_) {
    TaskState* task = task_of(heap_.first());
    if (task == nullptr) {
      make_first_event_due();
      continue;
    }
    // With many timers, what the next two tasks will need is fetched while the heap is reordered.
    if (heap_.size() > too_many_for_the_cache) {
      if (const TaskState* second = task_of(heap_.second())) second->prefetch_fields();
      task->prefetch_stack();
    }
    remove_timer_of(*task);
    on_deadline(*task);
  }
  if (heap_.size() <= too_many_for_the_cache) return;
  if (const TaskState* next = task_of(heap_.first())) next->prefetch_stack();
}

}  // namespace heddle::detail
