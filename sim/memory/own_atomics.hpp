#pragma once

#include <map>
#include <memory_resource>
#include <optional>

#include "memory/happens_before.hpp"
#include "memory/weak_memory.hpp"

namespace heddle::detail {

/// Weak memory for `heddle::Atomic` and `heddle::fence`. Every instrumented run has it, and others
/// have it if their atomics are weak.
class OwnAtomics {
 public:
  OwnAtomics(const HappensBefore& order, WeakMemory& memory, std::pmr::memory_resource& storage)
      : order_(order), memory_(memory), atomics_(&storage) {
    memory.run.own_atomics = this;
  }

  /// Between these two, the race detector sees none of the task's accesses, and `access` must live.
  void begin(Object& object, const AtomicAccess& access);
  void end(bool wrote);
  void fence(std::memory_order order);

 private:
  struct State {
    explicit State(std::pmr::memory_resource& storage) : released(storage) {}

    VectorClock released;
    AtomicPast past;
  };

  [[nodiscard]] TaskMemory& self() const { return order_.memory_of(memory_.run.task()); }

  const HappensBefore& order_;
  WeakMemory& memory_;
  std::pmr::map<std::uint32_t, State> atomics_;  ///< By object id.
  std::optional<PlacedAccess> placed_;
  bool was_in_runtime_ = false;
};

/// What the runtime for plain threads would provide to `OwnAtomics`, for a run without it.
class UninstrumentedMemory final : private StepObserver {
 public:
  explicit UninstrumentedMemory(Execution& run);

 private:
  void on_spawn(const TaskState& task) override;
  void on_finish(const TaskState& task) override;

  Execution& run_;
  std::pmr::monotonic_buffer_resource storage_;
  HappensBefore order_{run_, storage_};
  WeakMemory memory_{run_, storage_};
  OwnAtomics atomics_{order_, memory_, storage_};
};

}  // namespace heddle::detail
