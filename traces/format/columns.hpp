// What the writer and the reader of a long trace's columns agree on.
//
// Choices and events repeat themselves in all but a few numbers and a text. So a line of columns
// lists each distinct `shape` once, as a line of format 1, and has an array for each part that
// varies. Numbers that grow are stored as differences, modulo 2^64. docs/traces.md has the rest.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/choice.hpp"

namespace heddle::detail {

/// A trace of fewer steps is written in format 1.
inline constexpr std::uint64_t fewest_packed_steps = 100'000;

/// What one packed line may unpack to.
inline constexpr std::size_t largest_packed_block = std::size_t{16} << 20;

/// The task of each step. Most events are that task's, and need not say so.
class StepTasks {
 public:
  void add(const Choice& choice) {
    if (choice.kind == ChoiceKind::step) tasks_.push_back(choice.task);
  }
  /// 0 if there is no such step.
  [[nodiscard]] TaskId of(std::uint64_t step) const {
    return step - 1 < tasks_.size() ? tasks_[step - 1] : 0;
  }

 private:
  std::vector<TaskId> tasks_;
};

}  // namespace heddle::detail
