#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <utility>
#include <vector>

#include "base/borrowed_vector.hpp"

namespace heddle::detail {

/// Timers by deadline, in a heap with four children to a slot. It knows each timer's slot, so one
/// that is removed early leaves nothing behind. The caller numbers the timers, densely from 0.
class TimerHeap {
 private:
  struct Entry {
    Nanos deadline = never;
    std::size_t timer = 0;
  };

 public:
  struct Storage {
    std::vector<Entry> entries;
    std::vector<std::uint32_t> slots;
  };

  explicit TimerHeap(Storage& storage) : entries_(storage.entries), slots_(storage.slots) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Nanos next_deadline() const { return size_ != 0 ? entries_[0].deadline : never; }
  /// The timer that is due first. The heap must not be empty.
  [[nodiscard]] std::size_t first() const { return entries_[0].timer; }
  /// The timer that is due second. The heap must hold at least two.
  [[nodiscard]] std::size_t second() const { return entries_[earliest_of(1)].timer; }

  void add(std::size_t timer, Nanos deadline) {
    if (timer >= slots_.size()) slots_.resize(2 * timer + 1);
    if (size_ + arity >= entries_.size()) entries_.resize(2 * (size_ + arity));
    raise(size_++, {deadline, timer});
  }

  void remove(std::size_t timer) {
    std::size_t hole = slots_[timer];
    const std::size_t size = --size_;
    const Entry last = std::exchange(entries_[size], {});
    if (hole == size) return;
    // Sinking the hole to a leaf before filling it takes fewer comparisons.
    while (arity * hole + 1 < size) {
      const std::size_t child = earliest_of(arity * hole + 1);
      put(std::exchange(hole, child), entries_[child]);
    }
    raise(hole, last);
  }

 private:
  static constexpr std::size_t arity = 4;

  /// The earliest of the four siblings that begin at `slot`. It uses no branch, since the processor
  /// could not predict one.
  [[nodiscard]] std::size_t earliest_of(std::size_t slot) const {
    const Entry* four = &entries_[slot];
    const std::size_t left = four[1].deadline < four[0].deadline ? 1 : 0;
    const std::size_t right = 2 + static_cast<std::size_t>(four[3].deadline < four[2].deadline);
    const std::size_t to_right =
        0 - static_cast<std::size_t>(four[right].deadline < four[left].deadline);
    return slot + left + ((right - left) & to_right);
  }

  void put(std::size_t slot, Entry entry) {
    entries_[slot] = entry;
    slots_[entry.timer] = static_cast<std::uint32_t>(slot);
  }

  void raise(std::size_t hole, Entry entry) {
    while (hole != 0 && entry.deadline < entries_[(hole - 1) / arity].deadline) {
      const std::size_t parent = (hole - 1) / arity;
      put(std::exchange(hole, parent), entries_[parent]);
    }
    put(hole, entry);
  }

  std::size_t size_ = 0;
  BorrowedVector<Entry> entries_;        ///< Padded past `size_` with entries that are never due.
  BorrowedVector<std::uint32_t> slots_;  ///< Where each timer is in `entries_`.
};

}  // namespace heddle::detail
