#pragma once

#include <cstdint>
#include <vector>

#include "kernel/task_state.hpp"

namespace heddle::detail {

/// Tasks by deadline. Each knows its slot, so a wait that ends early leaves nothing behind.
class TimerHeap {
 public:
  [[nodiscard]] std::size_t size() const { return entries_.size() - 1; }
  [[nodiscard]] Nanos next_deadline() const { return size() == 0 ? never : entries_[1].deadline; }
  [[nodiscard]] TaskState& first() const { return *entries_[1].task; }

  void add(TaskState& task) {
    entries_.emplace_back();
    place(size(), {task.deadline, &task});
  }

  void remove(TaskState& task) {
    std::size_t hole = task.timer_slot;
    task.timer_slot = 0;
    // Sinking the hole to a leaf before filling it takes half the comparisons.
    const Entry last = entries_.back();
    const std::size_t count = size() - 1;
    if (hole <= count) {
      for (std::size_t child = 2 * hole; child <= count; hole = child, child *= 2) {
        child += child < count && entries_[child + 1].deadline < entries_[child].deadline ? 1 : 0;
        put(hole, entries_[child]);
      }
      place(hole, last);
    }
    entries_.pop_back();
  }

 private:
  struct Entry {
    Nanos deadline = never;
    TaskState* task = nullptr;
  };

  void put(std::size_t slot, Entry entry) {
    entries_[slot] = entry;
    entry.task->timer_slot = static_cast<std::uint32_t>(slot);
  }
  void place(std::size_t hole, Entry entry) {
    for (; hole > 1 && entry.deadline < entries_[hole / 2].deadline; hole /= 2) {
      put(hole, entries_[hole / 2]);
    }
    put(hole, entry);
  }

  std::vector<Entry> entries_{Entry{}};  // Slot 0 is unused.
};

}  // namespace heddle::detail
