#pragma once

#include <cstdint>

#include "kernel/task_state.hpp"

namespace heddle::detail {

/// Hears what each step depends on besides its announced object. Partial-order reduction needs it.
class Tracker {
 public:
  /// Every step reads this object, so one that writes it conflicts with all others.
  static constexpr std::uint32_t world = 0;

  virtual ~Tracker() = default;

  virtual void on_touch(std::uint32_t object, bool writes) = 0;
  /// `gate` is about to change.
  virtual void on_gate(const Gate& gate) = 0;
  /// The current step gives `task` its next one, by spawning or notifying it.
  virtual void on_enable(const TaskState& task) = 0;
  /// No task can move, or the run is over.
  virtual void on_quiet() = 0;
  /// A spinning task had to give way, so some schedules are left out.
  virtual void on_spin() = 0;
};

}  // namespace heddle::detail
