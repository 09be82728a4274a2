#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/rng.hpp"
#include "kernel/task_state.hpp"

namespace heddle::detail {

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

  /// Among a few, those that cannot move are passed over, which is far cheaper than parking them
  /// and waking them again.
  TaskState* take() {
    constexpr std::size_t few = 8;
    if (size_ > many) [[unlikely]]
      return take_from_many();
    TaskState** const tasks = slots_.data();
    const std::size_t size = size_--;
    const std::uint64_t luck = rng_->next() >> 32;
    std::size_t index = 0;
    if (size > few) {
      index = luck * size >> 32;
    } else {
      // One index to a byte, and no branch on what is in the end a coin toss.
      std::uint64_t movable = 0;
      std::uint64_t count = 0;
      for (std::size_t each = 0; each < size; ++each) {
        const auto can = static_cast<std::uint64_t>(tasks[each]->can_move());
        movable |= (each * can) << (8 * count);
        count += can;
      }
      index = (movable >> (8 * (luck * count >> 32))) & 0xff;
    }
    TaskState* task = tasks[index];
    tasks[index] = tasks[size - 1];
    return task;
  }

 private:
  static constexpr std::size_t many = 256;

  /// The first three slots hold tasks that were drawn ahead, while their memory is being fetched.
  /// Now and then the newest task goes first instead, as often as it would by chance.
  [[gnu::noinline]] TaskState* take_from_many() {
    constexpr std::size_t ahead = 3;
    TaskState** const tasks = slots_.data();
    const std::size_t index = rng_->below(size_--);
    if (index < ahead) return tasks[size_];
    TaskState* task = tasks[0];
    tasks[0] = tasks[1];
    tasks[1] = tasks[2];
    tasks[2] = std::exchange(tasks[index], tasks[size_]);
    tasks[2]->prefetch_fields();
    tasks[0]->prefetch_stack();
    return task;
  }

  [[gnu::noinline]] void grow() { slots_.resize(2 * size_ + 8); }

  Rng* rng_;
  std::vector<TaskState*> slots_;
  std::size_t size_ = 0;
};

}  // namespace heddle::detail
