#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/rng.hpp"
#include "kernel/task_state.hpp"

namespace heddle::detail {

/// Takes a random task out of many, and leaves the last slot free. The first three slots hold tasks
/// that were drawn ahead, while their memory is being fetched. Now and then the newest task goes
/// first instead, as often as it would by chance. `moved` hears of each task's new slot.
template <class Moved>
[[gnu::noinline]] TaskState* draw_ahead(TaskState** tasks, std::size_t size, Rng& rng,
                                        Moved moved) {
  constexpr std::size_t ahead = 3;
  const std::size_t index = rng.below(size);
  if (index < ahead) return tasks[size - 1];
  TaskState* task = tasks[0];
  tasks[0] = tasks[1];
  tasks[1] = tasks[2];
  tasks[2] = std::exchange(tasks[index], tasks[size - 1]);
  tasks[2]->prefetch_fields();
  tasks[0]->prefetch_stack();
  moved(*tasks[index], index);
  for (std::size_t slot = 0; slot < ahead; ++slot) moved(*tasks[slot], slot);
  return task;
}

/// Ready tasks from which any that can move is taken with equal chances.
class TaskBag {
 public:
  explicit TaskBag(Rng& rng) : rng_(&rng) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  void add(TaskState& task) {
    if (size_ == slots_.size()) [[unlikely]]
      grow();
    slots_[size_++] = &task;
  }

  [[nodiscard]] bool is_small() const { return size_ < many; }

  /// As if `task` were added to a small bag, and any taken.
  TaskState& trade(TaskState& task) {
    const std::size_t index = rng_->below(size_ + 1);
    return index == size_ ? task : *std::exchange(slots_[index], &task);
  }

  /// Among a few, those that cannot move are passed over, which is far cheaper than parking them
  /// and waking them again.
  TaskState* take(bool all_can_move) {
    constexpr std::size_t few = 16;
    if (size_ > many) [[unlikely]]
      return draw_ahead(slots_.data(), size_--, *rng_, [](TaskState&, std::size_t) {});
    if (all_can_move || size_ > few) return take_at(rng_->below(size_));
    // Four bits to an index, and no branch on what is in the end a coin toss.
    std::uint64_t movable = 0;
    std::uint64_t count = 0;
    for (std::size_t each = 0; each < size_; ++each) {
      const auto can = static_cast<std::uint64_t>(slots_[each]->can_move());
      movable |= (each * can) << (4 * count);
      count += can;
    }
    return take_at((movable >> (4 * rng_->below(count))) & 0xf);
  }

 private:
  static constexpr std::size_t many = 256;

  TaskState* take_at(std::size_t index) { return std::exchange(slots_[index], slots_[--size_]); }

  [[gnu::noinline]] void grow() { slots_.resize(2 * size_ + 8); }

  Rng* rng_;
  std::vector<TaskState*> slots_;
  std::size_t size_ = 0;
};

}  // namespace heddle::detail
