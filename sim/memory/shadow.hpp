// What is remembered of each word of the program's memory.
#pragma once

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "memory/vector_clock.hpp"

namespace heddle::detail {

struct Location;

enum class Mode : std::uint8_t { read = 0, write = 1, atomic_read = 2, atomic_write = 3 };

struct Access {
  // The tag holds the task, the mode and one bit for each byte of the word. 0 is an empty slot.
  static constexpr std::uint32_t byte_bits = 0xff;
  static constexpr std::uint32_t write_bit = 1U << 8;
  static constexpr std::uint32_t atomic_bit = 1U << 9;
  /// Another task has made a conflicting access since.
  static constexpr std::uint32_t superseded_bit = 1U << 10;
  static constexpr int task_shift = 11;

  static constexpr std::uint32_t tag_of(TaskId task, Mode mode, std::uint32_t bytes) {
    return task << task_shift | static_cast<std::uint32_t>(mode) << 8 | bytes;
  }
  [[nodiscard]] TaskId task() const { return tag >> task_shift; }

  std::uint32_t tag = 0;
  std::uint32_t time = 0;
  std::uintptr_t pc = 0;
};

/// The last accesses to eight bytes. With more to remember than it has slots, it can miss a race
/// but never make one up.
class Word {
 public:
  /// Most words hold one or two variables whose accesses are all ordered, so that the last write
  /// and the last read of each say all there is to know. False for an access that does not fit that
  /// picture. `half` is the one in which the access begins.
  bool add_in_order(std::size_t half, std::uint32_t tag, std::uint32_t time, std::uintptr_t pc,
                    const VectorClock& now) {
    const std::size_t write = 2 * half;
    const std::size_t read = write + 1;
    const bool writes = (tag & Access::write_bit) != 0;
    const std::size_t slot = writes ? write : read;
    if (tags_[slot] != tag || (writes && tags_[read] != 0)) {
      const auto ordered = [&](std::size_t other) {
        return times_[other] <= now[tags_[other] >> Access::task_shift];
      };
      if (variables_[half] != (tag & (Access::byte_bits | Access::atomic_bit)) || !ordered(write) ||
          !ordered(read))
        return false;
      tags_[slot] = tag;
      if (writes) {
        tags_[read] = times_[read] = 0;
      } else {
        tags_[write] |= Access::superseded_bit;
      }
    }
    times_[slot] = time;
    pcs_[slot] = pc;
    return true;
  }

  /// Where that fails, most accesses repeat one that no other task has superseded, and so cannot
  /// race. False for any other.
  bool repeat(std::uint32_t tag, std::uint32_t time, std::uintptr_t pc) {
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

 private:
  /// How each slot stands to a new access: all ones for yes.
  struct Comparison {
    Lanes own, unordered, conflicts;
  };

  static constexpr std::uint32_t irregular = UINT32_MAX;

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

class Shadow {
 public:
  static constexpr std::uintptr_t word_size = 8;

  explicit Shadow(std::pmr::memory_resource& memory)
      : memory_(&memory), pages_(&memory), words_(&memory) {}

  /// Forgets every access, but keeps its words, since the next run will use much the same
  /// addresses. False if too few of them were used for that to pay.
  bool wipe() {
    std::size_t used = 0;
    for (Word* word : words_) {
      used += word->is_blank() ? 0 : 1;
      *word = {};
    }
    return words_.size() < 4 * used + 256;
  }

  /// Null unless the word has been used lately.
  [[nodiscard]] Word* recent_word_at(std::uintptr_t address) const {
    const Recent& recent = recent_[recent_slot(address)];
    return recent.number == address / word_size ? recent.word : nullptr;
  }

  Word& word_at(std::uintptr_t address) {
    Word* word = recent_word_at(address);
    return word != nullptr ? *word : look_up(address);
  }

  /// Calls `visit(address, word)` for each word in the range that has been used.
  template <class Visit>
  void each_word(std::uintptr_t begin, std::uintptr_t end, Visit visit) {
    for (std::uintptr_t number = begin / page_size; number * page_size < end; ++number) {
      const auto page = pages_.find(number);
      if (page == pages_.end()) continue;
      const std::uintptr_t last = std::min(end, (number + 1) * page_size);
      for (std::uintptr_t address = std::max(begin / word_size * word_size, number * page_size);
           address < last; address += word_size) {
        if (Word* word = page->second[address % page_size / word_size]) visit(address, *word);
      }
    }
  }

  /// The memory is going to hold something else.
  void forget(std::uintptr_t begin, std::uintptr_t end) {
    each_word(begin, end, [](std::uintptr_t, Word& word) { word = {}; });
  }

 private:
  static constexpr std::uintptr_t page_size = 512;
  static constexpr std::size_t recent_words = 4096;
  using Page = std::array<Word*, page_size / word_size>;
  struct Recent {
    std::uintptr_t number = 0;
    Word* word = nullptr;
  };

  // Stacks lie a round number of bytes apart, so higher bits are mixed in.
  static std::size_t recent_slot(std::uintptr_t address) {
    return (address / word_size + (address >> 16) * 5) % recent_words;
  }

  [[gnu::noinline]] Word& look_up(std::uintptr_t address) {
    Word*& word = pages_[address / page_size][address % page_size / word_size];
    if (word == nullptr) word = words_.emplace_back(memory_.new_object<Word>());
    recent_[recent_slot(address)] = {address / word_size, word};
    return *word;
  }

  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::unordered_map<std::uintptr_t, Page> pages_;
  std::pmr::vector<Word*> words_;
  std::array<Recent, recent_words> recent_{};
};

}  // namespace heddle::detail
