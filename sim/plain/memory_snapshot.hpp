#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

std::uint64_t hash_of_bytes(std::span<const std::byte> bytes);

/// The part of a thread's stack from `lowest` up. Empty if that address is not on it.
std::span<const std::byte> stack_from(const TaskState& task, std::uintptr_t lowest);

/// Tells whether some memory holds what it held before.
class MemorySnapshot {
 public:
  /// Adds the program's globals, its heap and the variables of all its threads, but no stack.
  void add_program(const Thread& self);
  void add(std::span<const std::byte> memory) { areas_.push_back(memory); }

  /// Notes what the memory holds now. Call it once, after the last `add`.
  void take();
  [[nodiscard]] bool covers(const void* address) const;
  /// Quick for as long as the same piece differs.
  bool matches();

 private:
  struct Piece {
    std::span<const std::byte> memory;
    std::uint64_t hash = 0;
  };

  std::vector<std::span<const std::byte>> areas_;
  std::vector<Piece> pieces_;
  std::size_t suspect_ = 0;  ///< The piece that differed last.
};

}  // namespace heddle::detail::plain
