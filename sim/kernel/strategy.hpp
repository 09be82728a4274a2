#pragma once

#include <cstdint>
#include <optional>

#include "base/rng.hpp"
#include "kernel/choice.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Makes every choice of a run; the kernel records them. Wherever a strategy may give no answer,
/// that stops the run.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// `task` joins the ready set. Its pending step says what it will do.
  virtual void on_ready(TaskState& task) = 0;

  /// Takes a task out of the ready set, in which at least one is runnable. If the task is, it takes
  /// the next step; if not, the scheduler parks it and asks again.
  virtual TaskState* pick_task(bool all_runnable) = 0;

  /// `task`, which took the last step, is the only runnable one, so it takes its pending step
  /// without joining the ready set. False stops the run.
  virtual bool on_lone_step(TaskState& task) = 0;
  /// False spares the call of `on_lone_step`, which most steps would make. Asked once.
  [[nodiscard]] virtual bool follows_lone_steps() const { return true; }

  /// A value from 0 to `bound`.
  virtual std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                                  std::uint64_t bound) = 0;

  /// How hard a fault strikes, from 1 to `bound`, or 0 if it does not.
  virtual std::optional<std::uint64_t> pick_fault(FaultOffer /*offer*/, const TaskState& task,
                                                  std::uint64_t bound) {
    return pick_value(ChoiceKind::fault, task, bound);
  }

  /// How long `task` is held up before its next step, from 0 to `bound`.
  virtual std::optional<std::uint64_t> pick_stall(std::optional<double> chance,
                                                  const TaskState& task, std::uint64_t bound) = 0;

  /// The random numbers of a strategy that samples, and so need not be offered every runnable task.
  /// When a gate opens for a crowd, of which only one can pass, the scheduler draws that one.
  virtual Rng* sampling_rng() { return nullptr; }

 protected:
  /// An `on_lone_step` for a strategy that treats such a step like any other.
  bool pick_alone(TaskState& task) {
    on_ready(task);
    return pick_task(false) != nullptr;
  }
};

}  // namespace heddle::detail
