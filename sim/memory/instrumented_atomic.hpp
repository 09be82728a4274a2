// The atomics of instrumented code. Their steps are those of `heddle::Atomic`, through
// `AtomicCore`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/memory_model.hpp"

namespace heddle::detail {

/// For one of the compiler's `__ATOMIC_` constants, whose higher bits are hints for the processor.
constexpr std::memory_order order_of(int constant) {
  return static_cast<std::memory_order>(std::min(constant & 0xff, __ATOMIC_SEQ_CST));
}

/// One operation on an atomic. Making it takes the step. The caller then reads or writes the bytes,
/// and calls `finish`.
class AtomicOperation {
 public:
  AtomicOperation(MemoryModel& memory, TaskMemory& self, const AtomicAccess& access,
                  std::uintptr_t pc);

  void finish(bool wrote);

 private:
  [[nodiscard]] std::uint64_t read_value() const;
  bool take_step();
  void notice_unseen_stores();

  MemoryModel& memory_;
  TaskMemory& self_;
  const AtomicAccess access_;
  Location& location_;
  std::uintptr_t pc_;
  PlacedAccess placed_;
  std::uint64_t before_;
  std::uint64_t found_ = 0;  ///< The same for a search that learns.
};

/// For a weak compare-exchange that would succeed: whether it fails all the same. If so, that was
/// its step.
bool compare_exchange_fails_spuriously(MemoryModel& memory, const volatile void* address);

}  // namespace heddle::detail
