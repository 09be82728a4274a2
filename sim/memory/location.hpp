#pragma once

#include <cstdint>
#include <heddle/atomic.hpp>
#include <memory_resource>
#include <optional>

#include "memory/task_memory.hpp"

namespace heddle::detail {

/// The part of a lock, a condition or the like that tells whether its memory may be freed.
struct SyncState {
  const void* type = nullptr;  ///< Tells the derived classes apart.
  const TaskMemory* owner = nullptr;
  std::uint32_t users = 0;  ///< Threads that are inside a call on it.
};

/// An address that threads synchronise on: an atomic, or a lock or the like. The program's own
/// bytes hold none of a lock's state, so every run starts with every lock free.
struct Location {
  Location(std::uintptr_t its_address, const char* kind, std::pmr::memory_resource& memory)
      : address(its_address), released(memory), core(kind, its_address) {}

  std::uintptr_t address;
  Location* next = nullptr;  ///< Another in the same word.
  VectorClock released;      ///< What whoever acquires it comes to know of.
  /// The value of an atomic, or a hash of it, as instrumented code last left it.
  std::optional<std::uint64_t> value;
  SyncState* sync = nullptr;
  AtomicCore core;
};

}  // namespace heddle::detail
