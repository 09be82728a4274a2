#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace heddle::detail {

/// The heap of the code under test. Nothing is used twice within a run, so a use after free is
/// always seen, and each run gets the same addresses in the same order. When it is full, the
/// ordinary heap takes over.
class Arena {
 public:
  static constexpr std::size_t capacity = std::size_t{256} << 20;
  /// Blocks start on a line, since libraries hash the low bits of addresses.
  static constexpr std::size_t line_size = 64;

 private:
  struct Line {
    std::uint32_t size : 31;  ///< Of the block that starts here.
    std::uint32_t freed : 1;
  };

 public:
  static constexpr std::size_t region_size = capacity + capacity / line_size * sizeof(Line);

  explicit Arena(std::byte* region)
      : memory_(region), lines_(reinterpret_cast<Line*>(region + capacity)) {}

  /// Null if it does not fit.
  void* allocate(std::size_t size, std::size_t alignment) {
    if (size > capacity || alignment > capacity) return nullptr;
    const std::size_t start =
        alignment > line_size ? (top_ + alignment - 1) / alignment * alignment : top_;
    const std::size_t lines = size / line_size + (size % line_size != 0 || size == 0 ? 1 : 0);
    if (start + lines * line_size > capacity) return nullptr;
    for (std::size_t line = 0; line < lines; ++line) lines_[start / line_size + line] = {};
    lines_[start / line_size].size = size & 0x7fffffff;
    top_ = start + lines * line_size;
    ++live_;
    return memory_ + start;
  }

  void free(void* block) {
    const std::size_t start = offset_of(block);
    for (std::size_t offset = 0; offset == 0 || offset < size_of(block); offset += line_size)
      lines_[(start + offset) / line_size].freed = 1;
    if (start >= base_) --live_;
  }

  /// All that may hold a block. It can be read.
  [[nodiscard]] std::span<const std::byte> used() const { return {memory_, top_}; }
  [[nodiscard]] bool holds(const void* address) const { return offset_of(address) < capacity; }
  [[nodiscard]] std::size_t size_of(const void* block) const {
    return lines_[offset_of(block) / line_size].size;
  }
  [[nodiscard]] bool is_freed(const void* address) const {
    return offset_of(address) < top_ && lines_[offset_of(address) / line_size].freed != 0;
  }

  /// What the run has left allocated may belong to a static, so it stays.
  void end_run() {
    if (live_ != 0) base_ = top_;
    top_ = base_;
    live_ = 0;
  }

 private:
  [[nodiscard]] std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory_);
  }

  std::byte* memory_;
  Line* lines_;
  std::size_t base_ = 0;
  std::size_t top_ = 0;
  std::size_t live_ = 0;
};

}  // namespace heddle::detail
