// What is remembered of each word of the program's memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <unordered_map>

#include "plain/vector_clock.hpp"

namespace heddle::detail::plain {

struct Sync;

struct Access {
  std::uintptr_t pc;
  std::uint32_t time;
  std::uint32_t task : 22;
  std::uint32_t bytes : 8;  ///< One bit for each byte of the word; 0 in an empty slot.
  std::uint32_t writes : 1;
  std::uint32_t atomic : 1;
};

struct Word {
  /// Records `access`, made at `now`, and returns an earlier one that it races with, or an empty
  /// one. With more to remember than there are slots, a race can be missed but never made up.
  Access add(const Access& access, const VectorClock& now) {
    Access rival{};
    Access* slot = nullptr;
    for (Access& earlier : accesses) {
      const bool ordered = earlier.task == access.task || earlier.time <= now[earlier.task];
      if (!ordered && (earlier.bytes & access.bytes) != 0 &&
          (earlier.writes | access.writes) != 0 && (earlier.atomic & access.atomic) == 0) {
        rival = earlier;
      }
      // Whatever would race with such an access races with the new one too.
      if (ordered && (earlier.bytes & ~access.bytes) == 0 && earlier.writes <= access.writes &&
          earlier.atomic >= access.atomic) {
        earlier.bytes = 0;
      }
      if (earlier.bytes == 0) slot = &earlier;
    }
    if (slot == nullptr) slot = &victim();
    *slot = access;
    return rival;
  }

  std::array<Access, 4> accesses{};
  Sync* syncs = nullptr;  ///< Those whose address lies in this word.
  std::uint32_t evictions = 0;

 private:
  /// A write is worth more than a read, since it races with more.
  Access& victim() {
    for (std::size_t tries = 1;
         tries < accesses.size() && accesses[++evictions % accesses.size()].writes != 0; ++tries) {
    }
    return accesses[evictions % accesses.size()];
  }
};

class Shadow {
 public:
  static constexpr std::uintptr_t word_size = 8;

  explicit Shadow(std::pmr::memory_resource& memory) : memory_(&memory), pages_(&memory) {}

  Word& word_at(std::uintptr_t address) {
    Recent& recent = recent_[address / page_size % recent_.size()];
    if (recent.number != address / page_size) [[unlikely]]
      recent = {address / page_size, &pages_[address / page_size]};
    Word*& word = (*recent.page)[address % page_size / word_size];
    if (word == nullptr) [[unlikely]]
      word = memory_.new_object<Word>();
    return *word;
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
    std::uintptr_t number = UINTPTR_MAX;
    Page* page = nullptr;
  };

  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::unordered_map<std::uintptr_t, Page> pages_;
  std::array<Recent, 64> recent_{};
};

}  // namespace heddle::detail::plain
