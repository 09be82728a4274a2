#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernel/choice.hpp"
#include "kernel/task_bag.hpp"
#include "kernel/task_state.hpp"
#include "kernel/tracker.hpp"

namespace heddle::detail {

/// Makes every choice of a run; the kernel records them.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// `task` joins the ready set. Its announced step says what it will do.
  virtual void on_ready(TaskState& task) = 0;

  /// Takes a task out of the ready set, in which some task can move. If it `can_move`, it takes the
  /// next step; if not, the kernel parks it and asks again. Null stops the run.
  virtual TaskState* pick_task() = 0;

  /// A value from 0 to `bound`, unless it sets `has_no_value`.
  virtual std::uint64_t pick_value(ChoiceKind kind, const TaskState& task, std::uint64_t bound) = 0;

  /// The same for a fault, with 0 if it does not strike.
  virtual std::uint64_t pick_fault(FaultOdds /*odds*/, const TaskState& task, std::uint64_t bound) {
    return pick_value(ChoiceKind::fault, task, bound);
  }

  /// How long `task` is held up before its next step, from 0 to `bound`.
  virtual std::uint64_t pick_stall(std::optional<double> chance, const TaskState& task,
                                   std::uint64_t bound) = 0;

  /// `task` takes its announced step without a pick: see `samples`.
  virtual void on_lone_step(const TaskState& /*task*/) {}

  /// If `on_ready` and `pick_task` do nothing but use a bag, the kernel uses it directly.
  virtual TaskBag* plain_bag() { return nullptr; }
  virtual Tracker* tracker() { return nullptr; }

  /// The random numbers of a strategy that need not see every possibility. The kernel then takes a
  /// step without asking if no other task can move. And when a lock that a crowd waits for comes
  /// free, it draws one to make ready, since only one can win; the step that follows names it.
  Rng* samples = nullptr;
  /// It must hear of lone steps all the same: of every one, or those on the object with this key.
  bool hears_lone_steps = false;
  std::optional<std::uint64_t> hears_only;
  /// Stops the run.
  bool has_no_value = false;
  /// Set by the kernel before each pick.
  bool all_can_move = false;

  /// The run can be made again if it fails, so a very long one need not keep its choices.
  bool may_forget = false;

  /// Another strategy that takes over if the run grows this long.
  struct Relief {
    std::uint64_t after_steps = UINT64_MAX;
    Strategy* strategy = nullptr;
  } relief;
};

}  // namespace heddle::detail
