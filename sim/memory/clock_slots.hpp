#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "memory/task_memory.hpp"

namespace heddle::detail {

/// Gives out the entries of the vector clocks, so that their size follows the tasks that are alive.
///
/// A slot's time goes on from one user to the next, so the new user seems to come after the old. If
/// it really does, nothing is lost. If it does not, a race may be missed but none is made up, and
/// that is done only when many slots wait.
class ClockSlots {
 public:
  explicit ClockSlots(std::pmr::memory_resource& memory) : slots_(&memory), left_behind_(memory) {}

  [[nodiscard]] std::size_t size() const { return slots_.size(); }

  /// A slot for a task or a fiber that starts by knowing `known`.
  ClockSlot take(const VectorClock& known) {
    constexpr std::size_t most_waiting = 120;
    std::size_t waiting = 0;
    ClockSlot oldest = 0;
    for (ClockSlot index = 0; finished_ != 0 && index < slots_.size(); ++index) {
      const Slot& slot = slots_[index];
      if (slot.finished_as == 0 || (slot.user != nullptr && !slot.user->task.finished())) continue;
      if (known[index] >= slot.last_access) return reuse(index);
      if (waiting++ == 0 || slot.finished_as < slots_[oldest].finished_as) oldest = index;
    }
    if (waiting >= most_waiting) return reuse(oldest);
    slots_.push_back({.turns = std::pmr::vector<Turn>(slots_.get_allocator())});
    return static_cast<ClockSlot>(slots_.size() - 1);
  }

  /// `task` begins to run in the slot that it names.
  void enter(TaskMemory& task) {
    Slot& slot = slots_[task.slot];
    slot.user = &task;
    task.time = task.clock.advance(task.slot, slot.time);
    if (slot.turns.empty() || slot.turns.back().task != task.id)
      slot.turns.push_back({task.time, task.id});
  }

  /// `task` stops running in its slot, for now or for good.
  void leave(TaskMemory& task) {
    Slot& slot = slots_[task.slot];
    if (slot.user != &task) return;
    left_behind_.join(task.clock);
    slot.time = task.time;
    slot.user = nullptr;
  }

  /// The slot's user makes no access after `time`.
  void finish(ClockSlot index, std::uint32_t time) {
    Slot& slot = slots_[index];
    if (slot.finished_as == 0) ++finished_;
    slot.finished_as = ++ever_finished_;
    slot.last_access = time;
  }

  /// All that has been done so far happens before what `self` does next.
  void publish_all(TaskMemory& self) {
    self.clock.join(left_behind_);
    for (const Slot& slot : slots_) {
      if (slot.user != nullptr && slot.user != &self) slot.user->publish(self.clock);
    }
  }

  [[nodiscard]] TaskId task_at(ClockSlot index, std::uint32_t time) const {
    const auto& turns = slots_[index].turns;
    return std::prev(std::ranges::upper_bound(turns, time, {}, &Turn::from))->task;
  }

 private:
  struct Turn {
    std::uint32_t from;
    TaskId task;
  };
  struct Slot {
    TaskMemory* user = nullptr;
    std::uint32_t time = 0;  ///< As of when it was last left.
    std::uint32_t last_access = 0;
    std::uint64_t finished_as = 0;  ///< From 1, in order of finishing. 0 while it is taken.
    std::pmr::vector<Turn> turns;
  };

  ClockSlot reuse(ClockSlot index) {
    if (slots_[index].user != nullptr) leave(*slots_[index].user);
    slots_[index].finished_as = 0;
    --finished_;
    return index;
  }

  std::pmr::vector<Slot> slots_;
  VectorClock left_behind_;  ///< All that was known to those who have left a slot.
  std::size_t finished_ = 0;
  std::uint64_t ever_finished_ = 0;
};

}  // namespace heddle::detail
