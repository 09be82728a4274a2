// The C++20 memory model without load buffering, as RC11 (Lahav et al., 2017) defines it.
//
// An operation on an atomic takes a place in that atomic's modification order. It may be any place
// from the newest store whose making or reading happens before it. The latest is the usual one, and
// any other is a choice of the run. The total order of sequentially consistent operations narrows
// that choice. It adds nothing to happens-before, where it would hide data races.
#pragma once

#include <heddle/atomic.hpp>

#include "kernel/execution.hpp"
#include "memory/store_history.hpp"
#include "memory/total_order.hpp"

namespace heddle::detail {

constexpr bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}
constexpr bool releases(std::memory_order order) { return order >= std::memory_order_release; }

/// What weak memory keeps of one atomic. An empty one has only the value in memory.
struct AtomicPast {
  /// Makes the latest store visible to every task.
  void drop_history() { history = nullptr; }

  StoreHistory* history = nullptr;  ///< Valid only while this is its owner.
  StoreOrigin latest{};
  Moment last_plain_store{};  ///< One that did not read.
};

/// An atomic, as an operation on it needs it.
struct AtomicParts {
  Object& object;
  AtomicPast& past;
  VectorClock& released;  ///< By its latest store.
};

/// The histories of one run's atomics, and its fences.
///
/// It keeps none until some run has shown that they would matter, and set
/// `ExtraSteps::stale_reads`. So a program that uses only locks and sequentially consistent atomics
/// never has any.
class WeakMemory {
 public:
  WeakMemory(Execution& its_run, std::pmr::memory_resource& memory)
      : run(its_run), memory_(memory), histories_(&memory), before_barriers_(memory) {}

  [[nodiscard]] bool keeps_histories() const { return run.rules.extra_steps.stale_reads; }

  /// Takes a step if it is sequentially consistent and histories are kept.
  void fence(TaskMemory& self, std::memory_order order);
  /// Makes all that `self` has seen visible to every task. That is at least what a system call
  /// does, and it stands in for synchronisation that cannot be followed.
  void flush(const TaskMemory& self);
  /// Makes every store so far visible to every task.
  void flush_all();
  /// `self` has made a read-modify-write or a sequentially consistent access.
  void note_barrier(TaskMemory& self) { self.publish(before_barriers_); }
  /// Makes visible every store but those that a processor could still hold in its store buffer.
  /// That is stronger than C++ asks, and the C++ libraries count on it when they use a futex.
  void drop_unbuffered(StoreHistory& history) const;

  /// Null if there is no older store to read.
  StoreHistory* history_of(const AtomicPast& past) const;
  /// Gives it a history that has only its latest store. The oldest history may have to go.
  StoreHistory& begin_history(AtomicPast& past);

  Execution& run;
  TotalOrder total_order;
  /// Fences and flushes write it, and all operations read it, for partial-order reduction.
  Object all_atomics{"memory", "memory", UINT64_MAX - 1};

 private:
  template <class Visit>
  void each_history(Visit visit);

  std::pmr::memory_resource& memory_;
  std::pmr::vector<StoreHistory*> histories_;  ///< Those in use first, in order of beginning.
  std::size_t in_use_ = 0;
  VectorClock before_barriers_;  ///< All that happens before any of them.
};

/// One operation on an atomic, from after its step. Making it picks the store that the operation
/// reads or follows, and puts that value into memory. The caller reads or writes the bytes as
/// usual, and then calls `commit` and `release`.
class PlacedAccess {
 public:
  /// Without `may_be_stale`, it takes the latest place.
  PlacedAccess(WeakMemory& memory, TaskMemory& self, const AtomicParts& atomic,
               const AtomicAccess& access, bool may_be_stale);

  /// Acquires what it has read, and puts the latest value back into memory.
  void commit(bool wrote);
  /// Publishes what it has written, if anything.
  void release();

 private:
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(access_.address), access_.size};
  }
  [[nodiscard]] std::memory_order order(bool writes) const {
    return writes ? access_.order : access_.failure_order;
  }
  [[nodiscard]] const StoreOrigin& origin_at_place() const {
    return history_ != nullptr ? (*history_)[place_].origin : atomic_.past.latest;
  }
  [[nodiscard]] bool could_be_stale() const;
  [[nodiscard]] bool may_take(std::size_t place) const;
  [[nodiscard]] TotalOrder::Bounds bounds_at(std::size_t place, bool writes) const;
  void pick_place();
  void add_store(const StoreOrigin& origin);

  WeakMemory& memory_;
  TaskMemory& self_;
  AtomicParts atomic_;
  const AtomicAccess& access_;
  StoreHistory* history_ = nullptr;
  std::size_t place_ = 0;  ///< In the history.
  VectorClock* released_;  ///< By the store at that place, or by its own once that is made.
  bool wrote_ = false;
  bool is_followed_ = false;  ///< It counts for the histories and the total order.
  TotalOrder::Bounds bounds_;
};

}  // namespace heddle::detail
