#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/choice_log.hpp"
#include "kernel/step_observer.hpp"
#include "kernel/strategy.hpp"
#include "kernel/task_lists.hpp"
#include "kernel/task_table.hpp"

namespace heddle::detail {

/// Knows which tasks are runnable, and has the strategy pick among them.
///
/// A task whose gate shuts stays in the strategy's ready set until it is picked, and is parked only
/// then, since most gates open again sooner. So the scheduler counts, at each gate and in all, how
/// many of the ready tasks are runnable.
class Scheduler {
 public:
  /// Memory that outlives a run, so that waiting seldom allocates. Every run leaves it empty.
  struct Storage {
    TaskLists<&SchedulingState::parked_slot> parked;
    TaskLists<&SchedulingState::wait_queue_slot> wait_queues;
  };

  Scheduler(Strategy& strategy, const ChoiceLog& log, const Observers& observers, Storage& storage)
      : strategy_(&strategy),
        sampling_rng_(strategy.sampling_rng()),
        follows_lone_steps_(strategy.follows_lone_steps()),
        log_(log),
        observers_(observers),
        storage_(storage) {}

  [[nodiscard]] Strategy& strategy() const { return *strategy_; }
  [[nodiscard]] bool strategy_samples() const { return sampling_rng_ != nullptr; }
  [[nodiscard]] bool follows_lone_steps() const { return follows_lone_steps_; }
  /// Moves the ready set to another strategy, which makes all further choices.
  void replace_strategy(Strategy& next);
  /// The same for a strategy that finds the ready tasks by itself.
  void set_strategy(Strategy& next);

  // Gates.

  /// For steps that never wait.
  Gate& open_gate() { return open_gate_; }
  /// For steps that only a deadline, a notification or a cancellation makes runnable.
  Gate& shut_gate() { return shut_gate_; }
  /// Opens or shuts a gate. Of a crowd that waits there, perhaps only one is made ready, so whoever
  /// passes the gate must set it again.
  void set_gate(Gate& gate, bool open) {
    change_gate(gate, open);
    if (open && !gate.parked.empty()) wake_some(gate);
  }
  /// Opens a gate for good, and makes all that wait there ready.
  void open_for_all(Gate& gate);

  // The ready set.

  /// Whether any task in the ready set is runnable.
  [[nodiscard]] bool has_runnable() const { return runnable_ != 0; }
  void make_ready(TaskState& task);
  void park(TaskState& task);
  /// Takes the next runnable task out of the ready set, which must hold one. Null stops the run.
  TaskState* pick();
  /// Lets the running task, which is the only runnable one, go on. False stops the run.
  bool pick_alone(TaskState& task) {
    task.pending.preemptible = true;
    return !follows_lone_steps_ || strategy_->on_lone_step(task);
  }
  /// Makes a task runnable whatever its gate, because its deadline or its cancellation has come.
  void interrupt(TaskState& task);
  /// A paused task is not runnable, whatever becomes of its gate and its deadline.
  void set_paused(TaskState& task, bool paused);
  /// Calls `change`, which may alter the gate of the task's pending step, and keeps the counts
  /// right. A parked task must be at the shut gate.
  template <class Change>
  void change_pending_step(TaskState& task, Change change) {
    const bool ready = task.scheduling.status == TaskStatus::ready;
    if (ready) uncount(task);
    change();
    if (ready) count(task);
  }
  /// Takes a task out of every list and count. It never runs again, and if it is in the strategy's
  /// ready set, it is dropped when it is picked.
  void withdraw(TaskState& task);

  // Wait queues, from which a notification picks.

  void enqueue(TaskList& queue, TaskState& task);
  /// Does nothing if the task is in no queue.
  void dequeue(TaskState& task);
  [[nodiscard]] std::span<TaskState* const> waiters(TaskList queue) const {
    return storage_.wait_queues[queue];
  }

  // Spinning.

  /// Says what the current step has done, where that differs from what its `Op` usually does.
  void set_effect(Effect effect) { effect_ = effect; }
  [[nodiscard]] Effect effect() const { return effect_; }
  /// Accounts for the step that `task` has just finished. True if it is spinning.
  bool finish_step(TaskState& task);
  /// Keeps a spinning task out of the ready set until `release_spinners`.
  void hold_spinner(TaskState& task);
  void release_spinners();
  [[nodiscard]] std::span<TaskState* const> spinners() const { return spinners_; }
  SpinDetector& spin_detector() { return spin_; }
  [[nodiscard]] const SpinDetector& spin_detector() const { return spin_; }

  /// Recomputes every count and list from the tasks, and aborts if one is wrong.
  void check_invariants(const TaskTable& tasks) const;

 private:
  void change_gate(Gate& gate, bool open) {
    if (gate.open != open) observers_.notify(&StepObserver::on_gate_change, gate);
    runnable_ += (int{open} - int{gate.open}) * gate.ready;
    gate.open = open;
  }
  void count(TaskState& task);
  void uncount(TaskState& task);
  void unpark(TaskState& task);
  void wake_some(Gate& gate);
  void wake_all(Gate& gate);

  Strategy* strategy_;
  Rng* sampling_rng_;
  bool follows_lone_steps_;
  const ChoiceLog& log_;
  const Observers& observers_;
  Storage& storage_;
  std::uint32_t ready_ = 0;      ///< The size of the strategy's ready set.
  std::uint32_t runnable_ = 0;   ///< How many tasks in it are runnable.
  std::uint32_t withdrawn_ = 0;  ///< How many tasks in it have been withdrawn.
  bool all_runnable_ = false;    ///< As the strategy was told at the last pick.
  Effect effect_ = Effect::progress;
  SpinDetector spin_;
  std::vector<TaskState*> spinners_;
  Gate open_gate_{.open = true};
  Gate shut_gate_{};
};

}  // namespace heddle::detail
