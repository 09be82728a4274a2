#pragma once

#include <array>
#include <cstdint>

#include "memory/store_history.hpp"

namespace heddle::detail {

/// What is settled about the total order of the latest sequentially consistent operations.
///
/// That order is usually the one of their steps. But a weaker operation can carry a value from one
/// task to another and order nothing, so what the reader does next may still come first. This keeps
/// the order that the model forces among a window of operations, and allows all that makes no
/// cycle. Those before the window come before all in it.
class TotalOrder {
 public:
  /// Operations in the window, one bit each.
  using Set = std::uint32_t;

  /// The operations that must come before a new one, and after it.
  struct Bounds {
    Set before = 0;
    Set after = 0;
  };

  /// The number that the next operation gets.
  [[nodiscard]] std::uint64_t next_number() const { return first_ + count_; }
  /// No operation can come before one whose number is lower.
  [[nodiscard]] std::uint64_t first_number() const { return first_; }

  /// Puts every operation so far before every later one.
  void seal() {
    first_ += count_ + 1;
    count_ = 0;
    before_weak_read_ = 0;
  }
  /// In `step`, a task has read another's store in a way that leaves their order open.
  void note_weak_read(std::uint64_t step) {
    before_weak_read_ = (Set{1} << count_) - 1;
    last_weak_read_ = step;
  }
  [[nodiscard]] std::uint64_t last_weak_read() const { return last_weak_read_; }

  /// For an operation of `self` that reads the store at `place`, or writes after it. `history` is
  /// null if the atomic has only `latest`.
  [[nodiscard]] Bounds bounds_of(const TaskMemory& self, std::uint32_t atomic, bool writes,
                                 const StoreHistory* history, std::size_t place,
                                 const StoreOrigin& latest) const {
    const std::uint64_t own = history != nullptr ? (*history)[place].origin.step : latest.step;
    Bounds bounds;
    for (std::size_t index = 0; index < count_; ++index) {
      const Operation& other = window_[index];
      const bool is_here = other.atomic == atomic;
      const bool is_newer = is_here && history != nullptr && history->has_after(place, other.store);
      const bool is_peer = other.store == own && !writes && !other.wrote;
      if (is_newer) bounds.after |= Set{1} << index;
      if ((is_here && !is_newer && !is_peer) || other.end.is_known_to(self))
        bounds.before |= Set{1} << index | other.before;
    }
    return bounds;
  }

  /// Without a weak read, to take the step sooner would have done the same.
  [[nodiscard]] bool allows(Bounds bounds) const {
    return bounds.after == 0 ||
           ((bounds.before & bounds.after) == 0 && (bounds.after & before_weak_read_) != 0);
  }

  /// `store` is the step of the one that it has read or made. `self` must have released by now,
  /// since only what follows a later release is sure to come after it.
  void add(const TaskMemory& self, std::uint32_t atomic, std::uint64_t store, bool wrote,
           Bounds bounds) {
    for (std::size_t index = 0; index < count_ && bounds.after != 0; ++index) {
      Set& before = window_[index].before;
      if (((before | Set{1} << index) & bounds.after) != 0)
        before |= bounds.before | Set{1} << count_;
    }
    window_[count_++] = {Moment(self), atomic, store, bounds.before, wrote};
    if (count_ == window_.size()) seal();
  }

 private:
  struct Operation {
    Moment end;
    std::uint32_t atomic = 0;
    std::uint64_t store = 0;
    Set before = 0;  ///< With all that must come before those.
    bool wrote = false;
  };

  std::array<Operation, 16> window_;
  std::size_t count_ = 0;
  std::uint64_t first_ = 0;
  Set before_weak_read_ = 0;
  std::uint64_t last_weak_read_ = 0;
};

}  // namespace heddle::detail
