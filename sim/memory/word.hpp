// What is remembered of each word of the program's memory.
#pragma once

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "memory/vector_clock.hpp"

namespace heddle::detail {

struct Location;

enum class Mode : std::uint8_t { read = 0, write = 1, atomic_read = 2, atomic_write = 3 };

struct Access {
  // The tag holds the task's `ClockSlot`, the mode and one bit for each byte of the word. 0 is an
  // empty slot.
  static constexpr std::uint32_t byte_bits = 0xff;
  static constexpr std::uint32_t write_bit = 1U << 8;
  static constexpr std::uint32_t atomic_bit = 1U << 9;
  /// Another task has made a conflicting access since.
  static constexpr std::uint32_t superseded_bit = 1U << 10;
  static constexpr int task_shift = 11;

  static constexpr std::uint32_t tag_of(ClockSlot slot, Mode mode, std::uint32_t bytes) {
    return slot << task_shift | static_cast<std::uint32_t>(mode) << 8 | bytes;
  }
  [[nodiscard]] ClockSlot slot() const { return tag >> task_shift; }

  std::uint32_t tag = 0;
  std::uint32_t time = 0;
  std::uintptr_t pc = 0;  ///< Or whatever else `CallStacks` has given for the place.
};

/// A `Word` with its empty slots left out. The first item says which others follow.
struct PackedWord {
  static constexpr std::uint64_t slot_bits = 0xf;
  static constexpr std::uint64_t locations_bit = 0x10;

  static std::size_t size_of(std::uint64_t head) {
    std::size_t size = (head & locations_bit) != 0 ? 2 : 1;
    for (std::uint64_t slots = head & slot_bits; slots != 0; slots &= slots - 1) size += 2;
    return size;
  }

  std::array<std::uint64_t, 10> items;
  std::size_t size;
};

/// The last accesses to eight bytes. With more to remember than it has slots, it can miss a race
/// but never make one up.
class Word {
 public:
  /// Most words hold one or two variables whose accesses are all ordered, so that the last write
  /// and the last read of each say all there is to know. False for an access that does not fit that
  /// picture. `half` is the one in which the access begins.
  [[gnu::always_inline]] bool add_in_order(std::size_t half, std::uint32_t tag, std::uint32_t time,
                                           std::uintptr_t pc, const VectorClock& now) {
    const std::size_t write = 2 * half;
    const std::size_t read = write + 1;
    const bool writes = (tag & Access::write_bit) != 0;
    const std::size_t slot = writes ? write : read;
    // To ask first whether the access repeats the last would be a branch that cannot be predicted.
    if (variables_[half] != (tag & (Access::byte_bits | Access::atomic_bit)) ||
        !is_ordered(write, now) || !is_ordered(read, now))
      return false;
    if (writes) {
      tags_[read] = times_[read] = 0;
    } else {
      tags_[write] |= Access::superseded_bit;
    }
    tags_[slot] = tag;
    times_[slot] = time;
    pcs_[slot] = pc;
    return true;
  }

  /// Where that fails, most accesses repeat one that no other task has superseded, and so cannot
  /// race. False for any other.
  [[gnu::always_inline]] bool repeat(std::uint32_t tag, std::uint32_t time, std::uintptr_t pc) {
    const Lanes equal = load_lanes(tags_.data()) == all(tag);
    if (mask(equal) == 0) return false;
    const auto slot = static_cast<std::size_t>(std::countr_zero(mask(equal)));
    times_[slot] = time;
    pcs_[slot] = pc;
    return true;
  }

  /// Records an access, made at `now`. True if it races with an earlier one, which `earlier` gets.
  bool add(std::uint32_t tag, std::uint32_t time, std::uintptr_t pc, const VectorClock& now,
           Access& earlier) {
    const std::uint32_t bytes = tag & Access::byte_bits;
    const std::size_t half = (bytes & 0x0f) == 0 ? 1 : 0;
    // In the same order as `try_fast_access`, since a replay comes here and must find the same
    // races.
    if (add_in_order(half, tag, time, pc, now) || repeat(tag, time, pc)) return false;
    if (variables_[0] == Access::byte_bits && (bytes == 0x0f || bytes == 0xf0)) split();
    if (variables_[half] == 0 && (variables_[1 - half] & bytes) == 0 &&
        (tag & Access::atomic_bit) == 0)
      variables_[half] = bytes;
    if (variables_[half] != irregular && add_in_order(half, tag, time, pc, now)) return false;
    variables_ = {irregular, irregular};
    const Comparison seen = compare(tag, now);
    const unsigned racing = mask(seen.conflicts & seen.unordered);
    if (racing != 0) [[unlikely]] {
      const auto slot = static_cast<std::size_t>(std::countr_zero(racing));
      earlier = {tags_[slot], times_[slot], pcs_[slot]};
    }
    store(seen, tag, time, pc);
    return racing != 0;
  }

  [[nodiscard]] bool is_blank() const { return variables_[0] == 0 && variables_[1] == 0; }

  [[nodiscard]] PackedWord pack() const {
    PackedWord packed;
    packed.size = 1;
    std::uint64_t head = (variables_[0] & 0x1ff) << 8 | (variables_[1] & 0x1ff) << 20;
    for (std::size_t slot = 0; slot < tags_.size(); ++slot) {
      if (tags_[slot] == 0) continue;
      head |= 1U << slot;
      packed.items[packed.size++] = std::uint64_t{tags_[slot]} << 32 | times_[slot];
      packed.items[packed.size++] = pcs_[slot];
    }
    if (locations != nullptr) {
      head |= PackedWord::locations_bit;
      packed.items[packed.size++] = reinterpret_cast<std::uintptr_t>(locations);
    }
    packed.items[0] = head;
    return packed;
  }

  static Word unpack(const std::uint64_t* items) {
    Word word;
    const std::uint64_t head = *items++;
    const auto variable = [](std::uint64_t bits) {
      return (bits & 0x100) != 0 ? irregular : static_cast<std::uint32_t>(bits & 0xff);
    };
    word.variables_ = {variable(head >> 8), variable(head >> 20)};
    for (std::size_t slot = 0; slot < word.tags_.size(); ++slot) {
      if ((head >> slot & 1) == 0) continue;
      word.tags_[slot] = static_cast<std::uint32_t>(*items >> 32);
      word.times_[slot] = static_cast<std::uint32_t>(*items++);
      word.pcs_[slot] = *items++;
    }
    if ((head & PackedWord::locations_bit) != 0)
      word.locations = reinterpret_cast<Location*>(*items);
    return word;
  }

 private:
  /// How each slot stands to a new access: all ones for yes.
  struct Comparison {
    Lanes own, unordered, conflicts;
  };

  static constexpr std::uint32_t irregular = UINT32_MAX;

  [[nodiscard, gnu::always_inline]] bool is_ordered(std::size_t slot,
                                                    const VectorClock& now) const {
    return times_[slot] <= now[tags_[slot] >> Access::task_shift];
  }

  /// Two variables are often cleared or copied as one.
  void split() {
    variables_ = {0x0f, 0xf0};
    for (std::size_t slot = 0; slot < 2; ++slot) {
      tags_[slot + 2] = tags_[slot] & ~variables_[0];
      tags_[slot] &= ~variables_[1];
      times_[slot + 2] = times_[slot];
      pcs_[slot + 2] = pcs_[slot];
    }
  }

  static unsigned mask(Lanes lanes) {
    return static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>(lanes)));
  }
  static Lanes all(std::uint32_t bits) { return Lanes{} + static_cast<std::int32_t>(bits); }

  [[nodiscard]] Comparison compare(std::uint32_t tag, const VectorClock& now) const {
    constexpr int shift = Access::task_shift;
    const Lanes tags = load_lanes(tags_.data());
    const Lanes own = (tags ^ all(tag)) >> shift == 0;
    const Lanes known =
        now.at({tags_[0] >> shift, tags_[1] >> shift, tags_[2] >> shift, tags_[3] >> shift});
    const Lanes harmless = ((tags & all(tag & Access::byte_bits)) == 0) |
                           (((tags | all(tag)) & all(Access::write_bit)) == 0) |
                           ((tags & all(tag & Access::atomic_bit)) != 0);
    return {own, load_lanes(times_.data()) > known, ~(harmless | own)};
  }

  void store(const Comparison& seen, std::uint32_t tag, std::uint32_t time, std::uintptr_t pc) {
    Lanes tags = load_lanes(tags_.data());
    // Whatever would race with a covered access races with the new one too. Other tasks' reads
    // stay while there is room, so that those tasks can repeat them.
    const Lanes covered = ~seen.unordered &
                          ((tags & all(~tag & (Access::byte_bits | Access::write_bit))) == 0) &
                          ((~tags & all(tag & Access::atomic_bit)) == 0);
    tags = (tags | (seen.conflicts & all(Access::superseded_bit))) &
           ~(covered & (seen.conflicts | seen.own));
    // The first slot that is empty, else covered, else a read, since a write races with more.
    const unsigned candidates = mask(tags == 0) | mask(covered) << 4 |
                                mask((tags & all(Access::write_bit)) == 0) << 8 |
                                1U << (12 + time % 4);
    const auto slot = static_cast<std::uint32_t>(std::countr_zero(candidates)) % 4;
    const Lanes chosen = Lanes{0, 1, 2, 3} == all(slot);
    tags = (tags & ~chosen) | (all(tag) & chosen);
    // Whole, since a load of all four would otherwise wait for the store to one.
    std::memcpy(tags_.data(), &tags, sizeof tags);
    times_[slot] = time;
    pcs_[slot] = pc;
  }

  alignas(16) std::array<std::uint32_t, 4> tags_{};
  std::array<std::uint32_t, 4> times_{};
  std::array<std::uintptr_t, 4> pcs_{};
  std::array<std::uint32_t, 2> variables_{};  ///< The bytes of the one in each half.

 public:
  Location* locations = nullptr;  ///< Those whose address lies in this word.
};

}  // namespace heddle::detail
