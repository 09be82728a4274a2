#pragma once

#include <cstdint>
#include <heddle/task.hpp>

#include "interpreter/evaluate.hpp"
#include "kernel/execution.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// One actor in one run.
struct ActorState {
  enum class Status : std::uint8_t { active, done, cancelled, failed };
  const Actor* actor = nullptr;
  Scope scope;
  Status state = Status::active;
  Task task{};
  TaskState* caller = nullptr;  ///< Makes its calls for it during an `explore` or an `attempt`.

  /// The task that is taking its steps.
  [[nodiscard]] const TaskState& worker() const {
    return caller != nullptr ? *caller : *state_of(task);
  }
};

}  // namespace heddle::detail
