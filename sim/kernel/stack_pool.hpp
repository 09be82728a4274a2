#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace heddle::detail {

using Stack = std::span<std::byte>;

/// Lends task stacks, each above a guard that faults on overflow. Pages cost memory only once used.
class StackPool {
 public:
  static constexpr std::size_t guard_size = std::size_t{64} << 10;

  explicit StackPool(std::size_t stack_size);
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

  /// Throws `std::system_error` when the system has no more to give.
  Stack take() {
    if (free_.empty()) grow();
    const Stack stack = free_.back();
    free_.pop_back();
    return stack;
  }
  /// Makes the next run get the same stacks in the same order as the last.
  void rewind();
  void give_back(Stack stack) { free_.push_back(stack); }

 private:
  void grow();

  std::size_t slot_size_;
  std::size_t made_ = 0;
  std::vector<Stack> all_;
  std::vector<Stack> free_;
  std::vector<std::span<std::byte>> slabs_;
};

}  // namespace heddle::detail
