#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "memory/arena.hpp"

namespace heddle::detail::plain {

/// Frees the memory that killed threads have left behind. Some of what they allocated may belong to
/// a static, so only that is freed to which nothing in the process points, as in a leak checker.
class Leftovers {
 public:
  /// A node has mapped these addresses.
  void add_mapping(const void* address, std::size_t size);
  /// These addresses are being unmapped, or mapped anew.
  void forget_mappings(const void* address, std::size_t size);

  /// Call it between runs. It does nothing until there is enough to be worth a search.
  /// `ignored` is the arena with its bookkeeping, whose pointers keep nothing alive.
  void collect(Arena& arena, std::span<const std::byte> ignored);

 private:
  /// Sizes by the complement of the address, which is no pointer to the mapping.
  std::map<std::uintptr_t, std::size_t> mappings_;
  std::size_t mapped_bytes_ = 0;
  std::size_t surviving_bytes_ = 0;
};

}  // namespace heddle::detail::plain
