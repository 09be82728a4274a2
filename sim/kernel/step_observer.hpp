#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/invariant.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Follows a run without steering it. The journal, partial-order reduction, happens-before and the
/// heartbeat are observers. A run takes the same steps whichever observers it has.
class StepObserver {
 public:
  /// `task` has been spawned, by the current step unless it is the body.
  virtual void on_spawn(const TaskState& /*task*/) {}
  /// `task` has come to the end of a step, and is about to announce `next`. Runs on its stack.
  virtual void before_step(const TaskState& /*task*/, Op /*next*/) {}
  /// `task` has been granted its pending step. Runs on its stack.
  virtual void on_step(const TaskState& /*task*/) {}
  /// A choice has been recorded. For a step, this follows `on_step`.
  virtual void on_choice(const Choice& /*choice*/) {}

  /// The current step reads or writes `object`, besides the one that it announced. Null stands for
  /// everything: the step then conflicts with all others.
  virtual void on_touch(const Object* /*object*/, bool /*writes*/) {}
  /// The current step is about to open or shut `gate`.
  virtual void on_gate_change(const Gate& /*gate*/) {}
  /// The current step has replaced the pending step of `task`, by notifying it.
  virtual void on_notify(const TaskState& /*task*/) {}
  /// The current step is about to kill `task`, which will then never take its pending step.
  virtual void on_kill(const TaskState& /*task*/) {}
  /// `task` has ended or been killed.
  virtual void on_finish(const TaskState& /*task*/) {}
  /// The current task has seen a state that the others brought about, and so comes after them.
  virtual void on_catch_up() {}
  /// A spinning task has had to give way.
  virtual void on_spin() {}
  /// No task is runnable, or the run is cut short. After the latter, no more calls come.
  virtual void on_idle() {}

  /// Called every `steps_per_checkpoint` steps.
  virtual void on_checkpoint() {}

 protected:
  ~StepObserver() = default;
};

inline constexpr std::uint64_t steps_per_checkpoint = 1000;

/// What an observer wants to hear. One that wants only checkpoints costs a step nothing.
enum class Interest : std::uint8_t { checkpoints, everything };

/// The observers of one run.
class Observers {
 public:
  void add(StepObserver& observer, Interest interest = Interest::everything) {
    HEDDLE_INVARIANT(count_ < all_.size());
    all_[count_++] = &observer;
    if (interest == Interest::everything) std::swap(all_[detailed_++], all_[count_ - 1]);
  }
  /// For one that ends before the run does.
  void remove(const StepObserver& observer) {
    const auto end = all_.begin() + count_;
    const auto place = std::find(all_.begin(), end, &observer);
    if (place == end) return;
    if (place < all_.begin() + detailed_) --detailed_;
    std::shift_left(place, end, 1);
    --count_;
  }
  void clear() { count_ = detailed_ = 0; }

  /// Whether any observer wants everything.
  [[nodiscard]] bool any() const { return detailed_ != 0; }
  /// Calls `event` on each observer that wants everything.
  template <class... Parameters, class... Arguments>
  void notify(void (StepObserver::*event)(Parameters...), Arguments&&... arguments) const {
    if (!any()) [[likely]]
      return;
    for (std::uint32_t index = 0; index < detailed_; ++index) (all_[index]->*event)(arguments...);
  }
  void checkpoint() const {
    // An observer may remove itself.
    const auto observers = all_;
    for (StepObserver* observer : std::span(observers).first(count_)) observer->on_checkpoint();
  }

 private:
  std::uint32_t detailed_ = 0;  ///< So many at the front want everything.
  std::uint32_t count_ = 0;
  std::array<StepObserver*, 8> all_{};
};

}  // namespace heddle::detail
