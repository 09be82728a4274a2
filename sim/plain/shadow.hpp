// What is remembered of each word of the program's memory.
#pragma once

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

#include "plain/vector_clock.hpp"

namespace heddle::detail::plain {

struct Sync;

enum class Mode : std::uint8_t { read = 0, write = 1, atomic_read = 2, atomic_write = 3 };

struct Access {
  // The tag holds the task, the mode and one bit for each byte of the word. 0 is an empty slot.
  static constexpr std::uint32_t byte_bits = 0xff;
  static constexpr std::uint32_t write_bit = 1U << 8;
  static constexpr std::uint32_t atomic_bit = 1U << 9;
  /// Another task has made a conflicting access since.
  static constexpr std::uint32_t disturbed_bit = 1U << 10;
  static constexpr int task_shift = 11;

  static constexpr std::uint32_t tag_of(TaskId task, Mode mode, std::uint32_t bytes) {
    return task << task_shift | static_cast<std::uint32_t>(mode) << 8 | bytes;
  }
  [[nodiscard]] TaskId task() const { return tag >> task_shift; }

  std::uint32_t tag = 0;
  std::uint32_t time = 0;
  std::uintptr_t pc = 0;
};

/// With more to remember than it has slots, it can miss a race but never make one up.
class Word {
 public:
  /// Most accesses repeat one that nothing has disturbed, and so cannot race. False for any other.
  bool repeat(std::uint32_t tag, std::uint32_t time, std::uintptr_t pc) {
    const __m128i equal =
        _mm_cmpeq_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(tags_.data())),
                        _mm_set1_epi32(static_cast<int>(tag)));
    const auto slots = static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(equal)));
    if (slots == 0) return false;
    const auto slot = static_cast<std::size_t>(std::countr_zero(slots));
    times_[slot] = time;
    pcs_[slot] = pc;
    return true;
  }

  /// Records an access, made at `now`. True if it races with an earlier one, which `rival` gets.
  bool add(std::uint32_t tag, std::uint32_t time, std::uintptr_t pc, const VectorClock& now,
           Access& rival) {
    using Lanes [[gnu::vector_size(16)]] = std::uint32_t;
    Lanes tags;
    Lanes times;
    std::memcpy(&tags, tags_.data(), sizeof tags);
    std::memcpy(&times, times_.data(), sizeof times);
    const Lanes tasks = tags >> Access::task_shift;
    const auto own = tasks == tag >> Access::task_shift;
    const auto ordered = times <= Lanes{now[tasks[0]], now[tasks[1]], now[tasks[2]], now[tasks[3]]};
    const auto conflicts = ((tags & tag & Access::byte_bits) != 0) &
                           (((tags | tag) & Access::write_bit) != 0) &
                           ((tags & tag & Access::atomic_bit) == 0) & ~own;
    const auto mask = [](auto lanes) {
      return static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>(lanes)));
    };
    const unsigned racing = mask(conflicts & ~ordered);
    if (racing != 0) [[unlikely]] {
      const auto slot = static_cast<std::size_t>(std::countr_zero(racing));
      rival = {tags_[slot], times_[slot], pcs_[slot]};
    }

    // Whatever would race with a covered access races with the new one too. Other tasks' reads
    // stay while there is room, so that those tasks can repeat them.
    const auto covered = ordered & ((tags & ~tag & (Access::byte_bits | Access::write_bit)) == 0) &
                         ((~tags & tag & Access::atomic_bit) == 0);
    const auto dropped = covered & (conflicts | own);
    tags = (tags | (std::bit_cast<Lanes>(conflicts) & Access::disturbed_bit)) &
           ~std::bit_cast<Lanes>(dropped);
    unsigned vacant = mask(tags == 0);
    if (vacant == 0) vacant = mask(covered);
    // A write is worth more than a read, since it races with more.
    if (vacant == 0) vacant = mask((tags & Access::write_bit) == 0);
    const auto slot = static_cast<std::uint32_t>(vacant != 0 ? std::countr_zero(vacant)
                                                             : static_cast<int>(time % 4));
    const auto chosen = std::bit_cast<Lanes>(Lanes{0, 1, 2, 3} == slot);
    tags = (tags & ~chosen) | (tag & chosen);
    times = (times & ~chosen) | (time & chosen);
    // Whole, since a load of all four would otherwise wait for the store to one.
    std::memcpy(tags_.data(), &tags, sizeof tags);
    std::memcpy(times_.data(), &times, sizeof times);
    pcs_[slot] = pc;
    return racing != 0;
  }

 private:
  alignas(16) std::array<std::uint32_t, 4> tags_{};
  std::array<std::uint32_t, 4> times_{};
  std::array<std::uintptr_t, 4> pcs_{};

 public:
  Sync* syncs = nullptr;  ///< Those whose address lies in this word.
};

class Shadow {
 public:
  static constexpr std::uintptr_t word_size = 8;

  explicit Shadow(std::pmr::memory_resource& memory) : memory_(&memory), pages_(&memory) {}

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
  using Page = std::array<Word*, page_size / word_size>;
  struct Recent {
    std::uintptr_t number = 0;
    Word* word = nullptr;
  };

  // Stacks lie a round number of bytes apart, so higher bits are mixed in.
  static std::size_t recent_slot(std::uintptr_t address) {
    return (address / word_size + (address >> 16) * 5) % 512;
  }

  [[gnu::noinline]] Word& look_up(std::uintptr_t address) {
    Word*& word = pages_[address / page_size][address % page_size / word_size];
    if (word == nullptr) word = memory_.new_object<Word>();
    recent_[recent_slot(address)] = {address / word_size, word};
    return *word;
  }

  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::unordered_map<std::uintptr_t, Page> pages_;
  std::array<Recent, 512> recent_{};
};

}  // namespace heddle::detail::plain
