#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <optional>

#include "memory/arena.hpp"
#include "memory/shadow.hpp"
#include "plain/tls_blocks.hpp"

namespace heddle::detail::plain {

/// The address space in which one OS thread makes its runs: the program's heap, its thread-local
/// blocks and the runtime's own state. It lies at a fixed address, so that runs repeat.
class Region {
 public:
  static constexpr std::size_t scratch_size = std::size_t{64} << 20;

  explicit Region(std::byte* base)
      : arena(base),
        blocks(base + Arena::region_size + scratch_size),
        scratch_(base + Arena::region_size) {}

  /// The calling thread's, which passes to another once that thread has ended.
  static Region& of_this_os_thread();

  /// The arena that `address` lies in, if any.
  static Arena* arena_of(const void* address);

  /// For what the runtime knows of one run. Each call drops what the last one gave.
  std::pmr::memory_resource& empty_storage();
  Shadow& blank_shadow();

  Arena arena;
  TlsBlocks blocks;
  bool taken = true;

 private:
  std::byte* scratch_;  ///< A half for each of the two below.
  std::optional<std::pmr::monotonic_buffer_resource> run_memory_;
  std::optional<std::pmr::monotonic_buffer_resource> shadow_memory_;
  Shadow* shadow_ = nullptr;
};

}  // namespace heddle::detail::plain
