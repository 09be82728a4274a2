#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <optional>

#include "memory/arena.hpp"
#include "memory/recycler.hpp"
#include "memory/shadow.hpp"
#include "plain/leftovers.hpp"
#include "plain/system_call_trap.hpp"
#include "plain/tls_blocks.hpp"

namespace heddle::detail::plain {

/// The address space in which one OS thread makes its runs: the program's heap, its thread-local
/// blocks and the runtime's own state. It lies at a fixed address, so that runs repeat.
class Region {
 public:
  static constexpr std::size_t scratch_size = std::size_t{64} << 20;

  static constexpr Arena::Limits heap_limits{.capacity = std::size_t{32} << 30,
                                             .growth = std::size_t{256} << 20,
                                             .most_waste = std::size_t{256} << 20};
  /// Where the heap itself begins. A small run keeps to the first GiB, and so needs few page
  /// tables.
  static constexpr std::size_t heap_offset = scratch_size + heap_limits.table_size();

  explicit Region(std::byte* base)
      : arena(base + scratch_size, heap_limits),
        blocks(base + heap_offset + heap_limits.capacity),
        scratch_(base) {}

  /// The calling thread's, which passes to another once that thread has ended.
  static Region& of_this_os_thread();

  static bool any_exists();

  /// The arena that `address` lies in, if any.
  static Arena* arena_of(const void* address);

  /// What the programs of this process have allocated in runs and not freed, without heddle's own
  /// costs. It reads a few counters, so a signal handler may call it.
  static std::size_t live_heap_bytes();

  /// heddle cannot get memory. Within a task this ends the run with no verdict, and elsewhere it
  /// throws `std::bad_alloc`.
  [[noreturn]] static void run_out_of_memory();
  /// For heddle's own allocations that the C library has refused. Within a task this ends the run
  /// likewise. Elsewhere it gives a block that is never freed from a small reserve, or null.
  static void* allocate_after_refusal(std::size_t size);
  static bool is_in_reserve(const void* block);

  /// For what the runtime knows of one run. Each call drops what the last one gave.
  std::pmr::memory_resource& empty_storage();
  Shadow& blank_shadow();

  /// For after a run in which threads were killed.
  void collect_leftovers() {
    leftovers.collect(arena, {scratch_, heap_offset + heap_limits.capacity});
  }

  Arena arena;
  Leftovers leftovers;
  TlsBlocks blocks;
  SystemCallTrap trap;
  bool taken = true;

 private:
  std::byte* scratch_;  ///< A quarter for each of the two below, and a half for ready words.
  std::optional<Recycler> run_memory_;
  std::optional<Recycler> shadow_memory_;
  Shadow* shadow_ = nullptr;
};

}  // namespace heddle::detail::plain
