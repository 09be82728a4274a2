#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/borrowed_vector.hpp"
#include "kernel/choice.hpp"

namespace heddle::detail {

/// The choices that a run has made.
class ChoiceLog {
 public:
  /// When the log is destroyed, its choices are left in `destination`.
  explicit ChoiceLog(std::vector<Choice>& destination) : choices_(destination) {}

  void add_step(TaskId task, Op op, std::uint32_t object, Switch how, TaskId highest_task) {
    ++steps_;
    if (is_full()) [[unlikely]]
      grow();
    // Keeps the code for growing out of every primitive that this is inlined into.
    if (is_full()) __builtin_unreachable();
    choices_.emplace_back(ChoiceKind::step, op, how, std::uint8_t{0}, task, object, highest_task);
  }
  void add(const Choice& choice) { choices_.push_back(choice); }

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// The choices since the last call of `forget`.
  [[nodiscard]] std::span<const Choice> kept() const { return choices_; }
  /// The digest of the choices before those.
  [[nodiscard]] const ChoiceDigest& forgotten() const { return forgotten_; }

  /// Keeps only a digest of the choices so far, which bounds the memory of a very long run.
  void forget() {
    forgotten_.add(choices_);
    choices_.clear();
  }

 private:
  [[nodiscard]] bool is_full() const {
    return choices_.data() + choices_.size() == choices_.data() + choices_.capacity();
  }
  [[gnu::noinline]] void grow() { choices_.reserve(2 * choices_.size() + 64); }

  std::uint64_t steps_ = 0;
  BorrowedVector<Choice> choices_;
  ChoiceDigest forgotten_;
};

}  // namespace heddle::detail
