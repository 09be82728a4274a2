#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <utility>

#include "kernel/choice.hpp"

namespace heddle::detail {

/// Signed, since SSE2 compares nothing else in one instruction.
using Lanes [[gnu::vector_size(16)]] = std::int32_t;

inline Lanes load_lanes(const std::uint32_t* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

/// A task's place in every vector clock. It passes to another task once that one has ended.
using ClockSlot = std::uint32_t;

/// For each task, how much of its past is known to have happened before.
class VectorClock {
 public:
  explicit VectorClock(std::pmr::memory_resource& memory) : memory_(&memory) {}
  VectorClock(const VectorClock&) = delete;
  VectorClock& operator=(const VectorClock&) = delete;
  ~VectorClock() { discard(); }

  /// Differs after any change.
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[gnu::always_inline]] std::uint32_t operator[](ClockSlot task) const {
    return task < size_ ? times_[task] : 0;
  }
  /// The entries of four tasks.
  [[nodiscard]] Lanes at(const std::array<ClockSlot, 4>& tasks) const {
    const auto [a, b, c, d] = tasks;
    if ((a | b | c | d) < size_) [[likely]]
      return std::bit_cast<Lanes>(std::array{times_[a], times_[b], times_[c], times_[d]});
    return std::bit_cast<Lanes>(std::array{(*this)[a], (*this)[b], (*this)[c], (*this)[d]});
  }
  std::uint32_t tick(ClockSlot task) { return advance(task, (*this)[task]); }
  /// Sets an entry to the time after `time`. Time stops at the largest that `Lanes` can compare,
  /// since to wrap round would make up races.
  std::uint32_t advance(ClockSlot task, std::uint32_t time) {
    if (task >= size_) grow(task + 1);
    ++version_;
    return times_[task] = std::min<std::uint32_t>(time + 1, INT32_MAX);
  }
  void join(const VectorClock& other) {
    if (other.size_ > size_) grow(other.size_);
    ++version_;
    for (std::uint32_t task = 0; task < other.size_; task += 4) {
      const Lanes own = load_lanes(times_ + task);
      const Lanes theirs = load_lanes(other.times_ + task);
      const Lanes later = own < theirs ? theirs : own;
      std::memcpy(times_ + task, &later, sizeof later);
    }
  }
  void clear() {
    std::fill_n(times_, size_, 0);
    ++version_;
  }
  /// Clears it, and gives its memory back.
  void discard() {
    if (size_ != 0)
      std::pmr::polymorphic_allocator<std::uint32_t>(memory_).deallocate(times_, size_);
    times_ = nullptr;
    size_ = 0;
    ++version_;
  }
  /// Both must take their memory from the same place.
  void swap(VectorClock& other) {
    std::swap(times_, other.times_);
    std::swap(size_, other.size_);
    ++version_;
    ++other.version_;
  }

 private:
  [[gnu::noinline]] void grow(std::uint32_t least) {
    const std::uint32_t size = std::bit_ceil(std::max(least, 8U));
    auto* times = std::pmr::polymorphic_allocator<std::uint32_t>(memory_).allocate(size);
    std::fill(std::copy_n(times_, size_, times), times + size, 0);
    discard();
    times_ = times;
    size_ = size;
  }

  std::pmr::memory_resource* memory_;
  std::uint32_t* times_ = nullptr;
  std::uint32_t size_ = 0;  ///< 0, or a power of two.
  std::uint32_t version_ = 0;
};

}  // namespace heddle::detail
