#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/task_state.hpp"

namespace heddle::detail {

/// Tasks by deadline, in a heap with four children to a slot. It knows each task's slot, so a wait
/// that ends early leaves nothing behind.
class TimerHeap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Nanos next_deadline() const { return entries_.front().deadline; }
  /// Both give the id 0 if there is none.
  [[nodiscard]] std::size_t first_task() const { return entries_.front().task; }
  [[nodiscard]] std::size_t second_task() const { return entries_[earliest_of(1)].task; }

  void add(TaskState& task) {
    if (task.id >= slots_.size()) slots_.resize(task.id + 1);
    if (size_ + arity + 1 == entries_.size()) entries_.emplace_back();
    task.has_timer = true;
    raise(size_++, {task.deadline, task.id});
  }

  void remove(TaskState& task) {
    std::size_t hole = slots_[task.id];
    task.has_timer = false;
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

  struct Entry {
    Nanos deadline = never;
    std::size_t task = 0;
  };

  /// Of the siblings that begin at `slot`. Computed, since branches would be coin tosses.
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
    slots_[entry.task] = static_cast<std::uint32_t>(slot);
  }

  void raise(std::size_t hole, Entry entry) {
    while (hole != 0 && entry.deadline < entries_[(hole - 1) / arity].deadline) {
      const std::size_t parent = (hole - 1) / arity;
      put(std::exchange(hole, parent), entries_[parent]);
    }
    put(hole, entry);
  }

  std::size_t size_ = 0;
  std::vector<Entry> entries_ =
      std::vector<Entry>(arity + 1);  ///< Those past the end are never due.
  std::vector<std::uint32_t> slots_;  ///< By task id, and not in the tasks, to stay in the cache.
};

}  // namespace heddle::detail
