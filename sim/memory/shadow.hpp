#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "memory/frozen_words.hpp"
#include "memory/word.hpp"

namespace heddle::detail {

/// The `Word` of each address that the program has used. A bounded number are ready for use, and
/// the rest are frozen. A reference to a word lasts until another is asked for.
class Shadow {
 public:
  static constexpr std::uintptr_t word_size = 8;

  explicit Shadow(std::pmr::memory_resource& memory, std::uint32_t most_ready = 1U << 19)
      : memory_(&memory),
        pages_(&memory),
        batches_(&memory),
        unused_(&memory),
        frozen_(memory),
        most_ready_(most_ready) {}

  /// Forgets every access, but keeps its words, since the next run will use much the same
  /// addresses. False if that would not pay, and then this must not be used again.
  bool wipe() {
    if (!frozen_.empty()) return false;
    std::size_t used = 0;
    for (std::uint32_t index = 0; index < ready_count_; ++index) {
      Word& word = ready(index).word;
      used += word.is_blank() ? 0 : 1;
      word = {};
    }
    return ready_count_ < 4 * used + 256;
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

  /// Calls `change(address, word)` for a long range of whole words, and makes none of them ready.
  /// If it returns true, equal words that follow may be given the same result with no call.
  template <class Change>
  void change_all(std::uintptr_t begin, std::uintptr_t end, Change change) {
    Cell before = 0;
    Cell after = 0;
    for (std::uintptr_t address = begin, count = 0; address < end; address += count * word_size) {
      Page& page = page_at(address);
      Cell& cell = page.cell_of(address);
      const Cell old = cell;
      count = 1;
      if (is_ready(old)) {
        change(address, ready(old / 2).word);
        continue;
      }
      if (after != 0 && old == before) {
        count = page.count_equal(address, end);
        std::fill_n(&cell, count, after);
        frozen_.share(after / 2, count);
      } else {
        Word word = old != 0 ? frozen_[old / 2] : Word();
        const bool repeats = change(address, word);
        cell = 2 * frozen_.add(word);
        before = old;
        after = repeats ? cell : 0;
      }
      old != 0 ? frozen_.drop(old / 2, count) : void(page.used += count);
    }
  }

  /// The memory is going to hold something else. Each word that has been used is first shown to
  /// `visit(address, word)`. If that returns true, it may be spared equal words that follow.
  template <class Visit>
  void forget(std::uintptr_t begin, std::uintptr_t end, Visit visit) {
    Cell seen = 0;
    const auto forget_in = [&](std::uintptr_t number) {
      Page* page = find_page(number);
      if (page == nullptr) return;
      const std::uintptr_t last = std::min(end, (number + 1) * page_size);
      std::uintptr_t address = std::max(begin / word_size * word_size, number * page_size);
      for (std::uintptr_t count = 0; address < last; address += count * word_size) {
        Cell& cell = page->cell_of(address);
        count = 1;
        if (cell == 0) continue;
        if (is_ready(cell)) {
          Ready& entry = ready(cell / 2);
          visit(address, entry.word);
          entry.word = {};
          // A small run keeps its words for the next.
          if (ready_count_ <= recent_words) continue;
          vacate(entry);
          unused_.push_back(cell / 2);
        } else if (cell == seen) {
          count = page->count_equal(address, last);
          frozen_.drop(cell / 2, count);
        } else {
          Word word = frozen_[cell / 2];
          seen = visit(address, word) ? cell : 0;
          frozen_.drop(cell / 2);
        }
        cell = 0;
        if (count > 1) std::fill_n(&cell, count, 0);
        page->used -= count;
      }
      drop_if_unused(*page, number);
    };
    if (end <= begin) return;
    const std::uintptr_t first = begin / page_size;
    const std::uintptr_t last = (end - 1) / page_size;
    if (last - first <= pages_.size()) {
      for (std::uintptr_t number = first; number <= last; ++number) forget_in(number);
    } else {
      for (const std::uintptr_t number : pages_between(first, last)) forget_in(number);
    }
  }

 private:
  static constexpr std::uintptr_t page_size = 512;
  static constexpr std::size_t recent_words = 4096;

  /// 0 for a word that is not in use, twice the id of a frozen one, or twice the index of a ready
  /// one and 1.
  using Cell = std::uint32_t;
  struct Page {
    Cell& cell_of(std::uintptr_t address) { return cells[address % page_size / word_size]; }
    /// How many cells in a row, from that of `address` on, are the same.
    std::uintptr_t count_equal(std::uintptr_t address, std::uintptr_t end) {
      const Cell* first = &cell_of(address);
      const std::uintptr_t most =
          (std::min(end - address, page_size - address % page_size) + word_size - 1) / word_size;
      if (most == cells.size()) {
        Cell difference = 0;
        for (const Cell each : cells) difference |= each ^ *first;
        if (difference == 0) return most;
      }
      std::uintptr_t count = 1;
      while (count < most && first[count] == *first) ++count;
      return count;
    }

    std::array<Cell, page_size / word_size> cells{};
    std::uintptr_t used = 0;
  };
  struct Ready {
    Word word;
    std::uintptr_t address = 0;
    Page* page = nullptr;
  };
  static constexpr std::uint32_t batch_size = 42;  ///< As many as fit in 4 KiB.
  struct Recent {
    std::uintptr_t number = 0;
    Word* word = nullptr;
  };

  static bool is_ready(Cell cell) { return cell % 2 != 0; }
  Ready& ready(std::uint32_t index) { return batches_[index / batch_size][index % batch_size]; }

  // Stacks lie a round number of bytes apart, so higher bits are mixed in.
  static std::size_t recent_slot(std::uintptr_t address) {
    return (address / word_size + (address >> 16) * 5) % recent_words;
  }

  Page* find_page(std::uintptr_t number) {
    if (number == last_number_) return last_page_;
    const auto found = pages_.find(number);
    return found != pages_.end() ? &found->second : nullptr;
  }
  Page& page_at(std::uintptr_t address) {
    if (address / page_size != last_number_) {
      last_page_ = &pages_[address / page_size];
      last_number_ = address / page_size;
    }
    return *last_page_;
  }
  void drop_if_unused(const Page& page, std::uintptr_t number) {
    if (page.used != 0) return;
    if (number == last_number_) last_number_ = UINTPTR_MAX;
    pages_.erase(number);
  }
  [[gnu::noinline]] std::pmr::vector<std::uintptr_t> pages_between(std::uintptr_t first,
                                                                   std::uintptr_t last) const {
    std::pmr::vector<std::uintptr_t> numbers(memory_);
    for (const auto& [number, page] : pages_) {
      if (number >= first && number <= last) numbers.push_back(number);
    }
    std::ranges::sort(numbers);
    return numbers;
  }

  [[gnu::noinline]] Word& look_up(std::uintptr_t address) {
    Page& page = page_at(address);
    Cell& cell = page.cell_of(address);
    if (!is_ready(cell)) {
      if (cell == 0) ++page.used;
      const std::uint32_t index = take_ready();
      new (&ready(index)) Ready{cell != 0 ? frozen_[cell / 2] : Word(), address, &page};
      if (cell != 0) frozen_.drop(cell / 2);
      cell = 2 * index + 1;
    }
    Word& word = ready(cell / 2).word;
    recent_[recent_slot(address)] = {address / word_size, &word};
    return word;
  }

  std::uint32_t take_ready() {
    if (!unused_.empty()) {
      const std::uint32_t index = unused_.back();
      unused_.pop_back();
      return index;
    }
    if (ready_count_ < most_ready_) {
      if (ready_count_ % batch_size == 0)
        batches_.push_back(memory_.allocate_object<Ready>(batch_size));
      return ready_count_++;
    }
    if (++oldest_ >= ready_count_) oldest_ = 0;
    Ready& entry = ready(oldest_);
    vacate(entry);
    const bool is_empty = entry.word.is_blank() && entry.word.locations == nullptr;
    entry.page->cell_of(entry.address) = is_empty ? 0 : 2 * frozen_.add(entry.word);
    if (is_empty) --entry.page->used;
    drop_if_unused(*entry.page, entry.address / page_size);
    return oldest_;
  }

  void vacate(const Ready& entry) {
    if (Recent& recent = recent_[recent_slot(entry.address)]; recent.word == &entry.word)
      recent = {};
  }

  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::unordered_map<std::uintptr_t, Page> pages_;
  std::uintptr_t last_number_ = UINTPTR_MAX;
  Page* last_page_ = nullptr;
  std::pmr::vector<Ready*> batches_;
  std::pmr::vector<std::uint32_t> unused_;  ///< Indices of ready words.
  FrozenWords frozen_;
  std::uint32_t most_ready_;
  std::uint32_t ready_count_ = 0;
  std::uint32_t oldest_ = 0;  ///< The ready word that was frozen last. They take turns.
  std::array<Recent, recent_words> recent_{};
};

}  // namespace heddle::detail
