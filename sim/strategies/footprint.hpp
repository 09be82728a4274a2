// What the steps of a run depend on, as partial-order reduction needs to know it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernel/choice.hpp"

namespace heddle::detail {

/// The objects that a step reads and writes.
struct Footprint {
  /// Every step reads the object with this id, so one that writes it conflicts with all others.
  static constexpr std::uint32_t everything = 0;

  struct Touch {
    std::uint32_t object = 0;
    bool writes = false;
  };

  void add(std::uint32_t object, bool writes) {
    const auto known = std::ranges::find(touches, object, &Touch::object);
    if (known == touches.end()) {
      touches.push_back({object, writes});
    } else {
      known->writes |= writes;
    }
  }
  void add(const Footprint& other) {
    for (const Touch& touch : other.touches) add(touch.object, touch.writes);
  }
  [[nodiscard]] bool conflicts_with(const Footprint& other) const {
    return std::ranges::any_of(touches, [&](const Touch& mine) {
      const auto theirs = std::ranges::find(other.touches, mine.object, &Touch::object);
      return theirs != other.touches.end() && (mine.writes || theirs->writes);
    });
  }

  std::vector<Touch> touches;
};

/// Identifies a gate within one run. 0 is none.
using GateId = std::uintptr_t;

/// A step that a task has taken, or is waiting to take.
struct Transition {
  TaskId task = 0;
  std::uint32_t object = 0;
  Footprint footprint{};
  GateId gate = 0;  ///< 0 if the step did not depend on its gate.
  bool gate_open = false;
  bool cancelled = false;  ///< So it could be taken whatever the gate.
};

/// A step that was taken, with what followed from it.
struct TrackedStep : Transition {
  std::vector<GateId> toggled{};
  std::vector<TaskId> enabled{};  ///< The tasks that it spawned, notified or killed.
  bool then_idle = false;         ///< No task was runnable after it.
  /// The pending steps of the blocked tasks that it killed, or if `then_idle`, of all.
  std::vector<Transition> waiting{};
};

}  // namespace heddle::detail
