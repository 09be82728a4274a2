#pragma once

#include <cstdint>
#include <heddle/fault.hpp>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Decides which faults may strike in one run, and asks the strategy whether they do.
class FaultInjector final : public FaultSource {
 public:
  /// Becomes the fault source of `run`.
  explicit FaultInjector(Execution& run);

  /// The rule under which that fault may strike now; null if it may not.
  [[nodiscard]] const Fault* rule_for(std::string_view name) const;
  /// The same for a fault that `*` does not turn on.
  [[nodiscard]] const Fault* rule_by_name(std::string_view name) const;
  /// From 1 to `bound` if it strikes, and otherwise 0.
  std::uint64_t offer(std::string_view name, const Fault& rule, std::uint64_t bound);
  /// For a fault that has a length: that length, or zero if it does not strike.
  Nanos offer_length(std::string_view name, Nanos usual);
  /// Writes into the journal, if there is one, that a fault has struck.
  void note_strike(std::string_view name, Nanos length = 0);

  /// Says that a fault holds something up for `length` from now.
  void note_delay(Nanos length);
  /// By this time, all that faults have held up so far will have gone on.
  [[nodiscard]] Nanos delays_end() const { return delays_end_; }

  /// No fault strikes until `resume` has been called as often as this.
  void suspend() { ++suspensions_; }
  void resume() { --suspensions_; }

  /// A node exists, so the fault `restart` needs to see every step.
  void follow_nodes();
  /// Says whether the fault `cancel` may strike `task`. By default it may strike all but the body.
  void set_cancellable(const TaskState& task, bool cancellable);
  /// Lets `cancel` also strike `task` between a wake-up and its acting on it, however long it
  /// waits.
  void aim_at_waking(const TaskState& task);
  [[nodiscard]] bool is_cancellable(const TaskState& task) const;
  /// Changes that default for the tasks that are spawned from now on.
  void protect_new_tasks() { first_protected_ = run_.tasks.size(); }

 private:
  struct PlannedCancellation {
    TaskState* task;
    std::uint64_t step;
    const Object* awaited = nullptr;  ///< For `on_waking`, once the task has been seen to wait.
  };
  static constexpr std::uint64_t on_waking = UINT64_MAX;  ///< In place of a step.

  [[nodiscard]] bool follows_steps() const override { return follows_steps_; }
  void before_step(TaskState& task, Op next) override;

  [[nodiscard]] bool allows(const Fault& rule, std::string_view name) const;
  void note_reach(std::string_view name, bool struck) const;
  void offer_cancellation(TaskState& task);
  [[nodiscard]] bool is_due(PlannedCancellation& planned) const;
  void carry_out_cancellations();
  void offer_stall();

  Execution& run_;
  bool names_a_fault_;
  bool injects_cancellation_;
  bool follows_steps_;
  std::uint32_t suspensions_ = 0;
  TaskId first_protected_ = UINT32_MAX;
  Nanos delays_end_;
  std::vector<FaultId> limited_strikes_;  ///< One for each strike of a fault that has an `at_most`.
  std::map<TaskId, bool> cancellable_;
  std::set<TaskId> aimed_at_;
  std::vector<PlannedCancellation> cancellations_;
};

inline FaultInjector& faults_of(Execution& run) { return static_cast<FaultInjector&>(*run.faults); }

/// The coarsest of seconds, milliseconds and so on that divides `span` into 100 whole parts or
/// more. Finer values would be harder to read, and would almost never tie.
Nanos unit_for(Nanos span);

}  // namespace heddle::detail
