#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory_resource>
#include <utility>

namespace heddle::detail {

/// Hands out again what it is given back, and takes the rest from a monotonic resource. Unlike the
/// standard pools it sets nothing aside, so a small run touches few pages. No alignment may be
/// larger than that of `std::max_align_t`.
class Recycler final : public std::pmr::memory_resource {
 public:
  Recycler(void* buffer, std::size_t size, std::pmr::memory_resource* overflow)
      : fresh_(buffer, size, overflow) {}

 private:
  static constexpr std::size_t grain = sizeof(void*);
  static constexpr std::size_t largest_exact = 512;

  /// The size that is handed out, and the number of its list.
  static std::pair<std::size_t, std::size_t> class_of(std::size_t size) {
    if (size > largest_exact)
      return {std::bit_ceil(size), largest_exact / grain + std::bit_width(size - 1)};
    const std::size_t grains = size == 0 ? 1 : (size + grain - 1) / grain;
    return {grains * grain, grains};
  }

  void* do_allocate(std::size_t wanted, std::size_t /*alignment*/) override {
    constexpr std::size_t strictest = alignof(std::max_align_t);
    const auto [size, list] = class_of(wanted);
    if (void* block = unused_[list]) {
      unused_[list] = *static_cast<void**>(block);
      return block;
    }
    return fresh_.allocate(size, size % strictest == 0 ? strictest : grain);
  }
  void do_deallocate(void* block, std::size_t size, std::size_t /*alignment*/) override {
    *static_cast<void**>(block) = std::exchange(unused_[class_of(size).second], block);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::pmr::monotonic_buffer_resource fresh_;
  std::array<void*, largest_exact / grain + 65> unused_{};
};

}  // namespace heddle::detail
