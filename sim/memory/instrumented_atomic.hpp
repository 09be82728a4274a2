// The atomics of instrumented code. Their steps are those of `heddle::Atomic`, through
// `AtomicCore`. Values are sequentially consistent, and memory orders decide only what happens
// before what. An order is one of the compiler's `__ATOMIC_` constants.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/memory_model.hpp"

namespace heddle::detail {

/// One operation on an atomic. Making it takes the step. The caller then reads or writes the bytes,
/// and calls one of `loaded`, `stored` and `updated`.
class AtomicOperation {
 public:
  AtomicOperation(MemoryModel& memory, TaskMemory& self, const volatile void* address,
                  std::size_t size, Op op, std::uintptr_t pc);

  void loaded(int order);
  void stored(int order);
  void updated(int order);

 private:
  [[nodiscard]] std::uint64_t read_value() const;
  void acquire(int order);
  void release(int order);
  void record(Mode mode);

  MemoryModel& memory_;
  TaskMemory& self_;
  Location& location_;
  const void* address_;
  std::size_t size_;
  std::uintptr_t pc_;
  std::uint64_t before_ = 0;
};

/// For a weak compare-exchange that would succeed: whether it fails all the same. If so, that was
/// its step.
bool compare_exchange_fails_spuriously(MemoryModel& memory, const volatile void* address);

void thread_fence(TaskMemory& self, int order);

}  // namespace heddle::detail
