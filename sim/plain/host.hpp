#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <optional>

#include "plain/arena.hpp"
#include "plain/shadow.hpp"
#include "plain/tls_blocks.hpp"

namespace heddle::detail::plain {

/// What an OS thread keeps from run to run, all at fixed addresses.
class Host {
 public:
  static constexpr std::size_t scratch_size = std::size_t{64} << 20;

  explicit Host(std::byte* region)
      : arena(region),
        blocks(region + Arena::region_size + scratch_size),
        scratch_(region + Arena::region_size) {}

  /// The calling thread's, which passes to another once that thread has ended.
  static Host& own();

  /// The arena that `address` lies in, if any.
  static Arena* arena_of(const void* address);

  /// For what the runtime knows of one run. Each call drops what the last one gave.
  std::pmr::memory_resource& empty_scratch();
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
