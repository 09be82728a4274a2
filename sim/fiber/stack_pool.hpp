#pragma once

#include <cstddef>
#include <span>
#include <unordered_set>
#include <vector>

namespace heddle::detail {

using Stack = std::span<std::byte>;

/// Lends task stacks, each above a guard that faults on overflow. Pages cost memory only once used.
class StackPool {
 public:
  static constexpr std::size_t guard_size = std::size_t{64} << 10;

  /// Without `guard_regions`, it acts as on Linux before 6.13.
  explicit StackPool(std::size_t stack_size, bool guard_regions = true);
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

  /// Puts further stacks at `address` and above, as far as that is free.
  void place_at(std::byte* address) { next_slab_ = address; }

  /// Throws `std::system_error` when the system has no more to give.
  Stack take() {
    if (free_.empty()) grow();
    const Stack stack = free_.back();
    free_.pop_back();
    return stack;
  }
  /// Makes stacks until there are so many. Call `rewind` before taking one.
  void reserve(std::size_t count) {
    while (made_ < count) grow();
  }
  /// Makes the next run get the same stacks in the same order as the last.
  void rewind();
  void give_back(Stack stack) { free_.push_back(stack); }

  /// Whether something was written just below a stack that has no guard.
  [[nodiscard]] bool was_overrun(Stack stack) const {
    return !unguarded_.empty() && has_marks_below(stack);
  }

 private:
  void grow();
  void guard(std::byte* slot, bool first_of_slab);
  [[nodiscard]] bool has_marks_below(Stack stack) const;

  std::size_t slot_size_;
  bool guard_regions_;
  std::byte* next_slab_ = nullptr;
  std::size_t made_ = 0;
  std::unordered_set<const std::byte*> unguarded_;
  std::vector<Stack> all_;
  std::vector<Stack> free_;
  std::vector<std::span<std::byte>> slabs_;
};

}  // namespace heddle::detail
