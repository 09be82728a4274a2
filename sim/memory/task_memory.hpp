#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "kernel/task.hpp"
#include "memory/vector_clock.hpp"

namespace heddle::detail {

class Arena;
class Shadow;

/// A call of an instrumented function that has yet to return.
struct ActiveCall {
  std::uintptr_t returns_to;
  std::uintptr_t frame;    ///< How deep the stack was.
  std::uint32_t node = 0;  ///< In `CallStacks`, once it has been needed there.
};

/// What the program's annotations tell the race detector to leave out. They nest.
struct Ignoring {
  std::uint32_t accesses = 0;
  std::uint32_t synchronisation = 0;
};

/// What the memory model keeps of one task.
struct TaskMemory {
  TaskMemory(TaskState& its_task, std::pmr::memory_resource& memory)
      : task(its_task),
        id(its_task.id),
        clock(memory),
        seen_relaxed(memory),
        at_release_fence(memory),
        calls(&memory),
        used_objects(&memory) {}

  /// All that `from` knows of happens before what this task does next.
  void acquire(const VectorClock& from) {
    if (ignoring.synchronisation == 0) clock.join(from);
  }
  /// All that this task has done happens before whoever acquires `to`.
  void release(VectorClock& to) {
    if (ignoring.synchronisation == 0) publish(to);
  }
  /// The same, whatever the annotations say.
  void publish(VectorClock& to) {
    to.join(clock);
    time = clock.tick(slot);
  }

  /// Notes that the stack is in use down to the caller.
  [[gnu::always_inline]] void note_frame() {
    lowest_frame =
        std::min(lowest_frame, reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
  }

  TaskState& task;
  TaskId id;
  ClockSlot slot = 0;
  std::uint32_t time = 0;  ///< Its own entry in `clock`.
  /// It is running heddle's code, whose own calls and accesses are not the program's.
  bool in_runtime = true;
  bool keeps_calls = false;     ///< The run is for a report.
  bool tracks_calls = false;    ///< `calls` is kept, for a report or for suppressions.
  bool tells_accesses = false;  ///< To a search that learns.
  Ignoring ignoring;
  /// Lets the compiler's hooks record most accesses by themselves. Null while each must go through
  /// the race detector.
  const Shadow* fast_shadow = nullptr;
  const Arena* heap = nullptr;  ///< Set with that.
  /// If set, it gets each access in place of the race detector.
  void (*divert_access)(const volatile void* address, std::size_t size, bool writes) = nullptr;

  VectorClock clock;
  VectorClock seen_relaxed;      ///< What relaxed loads have seen, for an acquire fence to take.
  VectorClock at_release_fence;  ///< As of the last release fence, for relaxed stores to publish.
  std::uintptr_t lowest_frame = UINTPTR_MAX;
  const void* fiber = nullptr;         ///< The one that the program has said it is running, if any.
  std::pmr::vector<ActiveCall> calls;  ///< Outermost first.
  std::pmr::vector<std::uint32_t> used_objects;  ///< heddle's primitives, since its last step.

  /// The atomic that it has loaded `count` times in a row, with no other step between.
  struct {
    const void* address = nullptr;
    std::uint32_t count = 0;
    std::uint64_t at_step = 0;
  } polling;
};

}  // namespace heddle::detail
