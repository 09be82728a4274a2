#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "plain/arena.hpp"
#include "plain/tls_blocks.hpp"

namespace heddle::detail::plain {

/// What an OS thread keeps from run to run, all at fixed addresses.
struct Host {
  static constexpr std::size_t scratch_size = std::size_t{64} << 20;

  explicit Host(std::byte* region)
      : arena(region),
        scratch(region + Arena::region_size, scratch_size),
        blocks(scratch.data() + scratch_size) {}

  /// The calling thread's, which passes to another once that thread has ended.
  static Host& own();
  /// The arena that `address` lies in, if any.
  static Arena* arena_of(const void* address);

  Arena arena;
  std::span<std::byte> scratch;  ///< For what the runtime knows of one run.
  TlsBlocks blocks;
  bool taken = true;
};

}  // namespace heddle::detail::plain
