#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/draw_ahead.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Ready tasks from which any runnable one is taken with equal chances.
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

  /// Among a few, those that are not runnable are passed over, which is far cheaper than parking
  /// them and waking them again.
  TaskState* take(bool all_runnable) {
    if (size_ > many) [[unlikely]]
      return draw_ahead(slots_.data(), size_--, *rng_, [](TaskState&, std::size_t) {});
    return all_runnable || size_ > few ? take_at(rng_->below(size_)) : take_runnable();
  }

 private:
  static constexpr std::size_t few = 16;
  static constexpr std::size_t many = 256;

  [[gnu::noinline]] TaskState* take_runnable() {
    // The runnable indices are packed four bits each, which takes no unpredictable branch.
    std::uint64_t runnable = 0;
    std::uint64_t count = 0;
    for (std::size_t each = 0; each < size_; ++each) {
      const auto flag = static_cast<std::uint64_t>(slots_[each]->runnable());
      runnable |= (each * flag) << (4 * count);
      count += flag;
    }
    return take_at((runnable >> (4 * rng_->below(count))) & 0xf);
  }

  TaskState* take_at(std::size_t index) { return std::exchange(slots_[index], slots_[--size_]); }

  [[gnu::noinline]] void grow() { slots_.resize(2 * size_ + 8); }

  Rng* rng_;
  std::vector<TaskState*> slots_;
  std::size_t size_ = 0;
};

}  // namespace heddle::detail
