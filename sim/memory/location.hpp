#pragma once

#include <cstdint>
#include <heddle/atomic.hpp>
#include <memory_resource>
#include <optional>

#include "memory/task_memory.hpp"
#include "memory/weak_memory.hpp"

namespace heddle::detail {

/// The part of a lock, a condition or the like that tells whether its memory may be freed.
struct SyncState {
  const void* type = nullptr;  ///< Tells the derived classes apart.
  const TaskMemory* owner = nullptr;
  std::uint32_t users = 0;  ///< Threads that are inside a call on it.
  /// Set by `make_sync_state`. Without it, the state stays until the run ends.
  void (*dispose)(SyncState*, std::pmr::memory_resource&) = nullptr;
};

/// Makes a state that is destroyed some time after the program has freed the memory of its lock.
template <class State, class... Arguments>
State* make_sync_state(std::pmr::memory_resource& storage, Arguments... arguments) {
  auto* state = std::pmr::polymorphic_allocator<>(&storage).new_object<State>(arguments...);
  state->dispose = [](SyncState* base, std::pmr::memory_resource& from) {
    std::pmr::polymorphic_allocator<>(&from).delete_object(static_cast<State*>(base));
  };
  return state;
}

/// What annotations have said of an address. It is apart from `Location::released`, since a
/// hand-made lock is often an atomic too, and a store to an atomic clears that.
struct Annotated {
  explicit Annotated(std::pmr::memory_resource* memory)
      : released(*memory), released_by_readers(*memory) {}

  VectorClock released;
  VectorClock released_by_readers;
  int depth = 0;           ///< How many times its writer holds it.
  bool is_static = false;  ///< It may be used before its constructor and after its destructor.
  bool is_not_static = false;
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
  std::size_t size = 0;  ///< Of the last atomic operation.
  AtomicPast past;
  SyncState* sync = nullptr;
  Annotated* annotated = nullptr;
  AtomicCore core;
};

}  // namespace heddle::detail
