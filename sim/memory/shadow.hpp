#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/rng.hpp"
#include "memory/frozen_words.hpp"
#include "memory/shadow_pages.hpp"
#include "memory/word.hpp"

namespace heddle::detail {

/// All that decides what an access does to a word, besides the word itself.
struct AccessKey {
  std::uintptr_t pc = 0;
  std::uint32_t tag = 0;
  std::uint64_t epoch = 0;  ///< Changes whenever the clock of the task does.
};

/// The `Word` of each address that the program has used. A bounded number are ready to be changed
/// in place, and the rest are frozen. A reference to a word lasts until another is asked for.
///
/// A loop does the same to many words with the same history. Those stay frozen and share one entry,
/// and what an access has made of one entry is remembered for the next word that has it.
class Shadow {
 public:
  /// 0 for a word that is not in use, twice the id of a frozen one, or the offset of a ready one
  /// and 1.
  using Cell = ShadowPages::Cell;
  static constexpr std::uintptr_t word_size = ShadowPages::word_size;

  /// The ready words go into `room`.
  Shadow(std::pmr::memory_resource& memory, std::span<std::byte> room)
      : room_(room), pages_(memory), memory_(&memory), unused_(&memory), frozen_(memory) {}

  /// Forgets every access, but keeps its words, since the next run will use much the same
  /// addresses. False if that would not pay, and then this must not be used again.
  bool wipe() {
    if (frozen_.size() != 0 || is_large()) return false;
    std::size_t used = 0;
    for (std::uint32_t index = 0; index < ready_count_; ++index) {
      Word& word = ready(cell_of(index)).word;
      used += word.is_blank() ? 0 : 1;
      word = {};
    }
    return ready_count_ < 4 * used + 256;
  }

  static bool is_ready(Cell cell) { return cell % 2 != 0; }
  [[nodiscard, gnu::always_inline]] Cell* recent_cell_at(std::uintptr_t address) const {
    return pages_.recent_cell_at(address);
  }
  [[nodiscard, gnu::always_inline]] Word& ready_word(Cell cell) const { return ready(cell).word; }

  /// Makes the access to a cell that is not ready, if it is known what comes of that.
  [[gnu::always_inline]] bool change_as_before(Cell& cell, const AccessKey& key) const {
    const std::uint64_t cause = cause_of(cell, key);
    const Change& known = change_for(cause, key);
    if (known.cause != cause || known.pc != key.pc || known.epoch != key.epoch) [[unlikely]]
      return false;
    cell = known.result;
    return true;
  }

  Word& word_at(std::uintptr_t address) {
    const Cell* cell = recent_cell_at(address);
    return cell != nullptr && is_ready(*cell) ? ready_word(*cell) : make_ready(address);
  }

  /// Calls `apply(word)`, which makes the access. If that returns true, equal words may be given
  /// the same result for the same key with no call.
  template <class Apply>
  void change(std::uintptr_t address, const AccessKey& key, Apply apply) {
    if (is_large()) {
      collect_if_due();
      Cell& cell = pages_.cell_at(address);
      if (!is_ready(cell) && change_as_before(cell, key)) return;
      if (!is_ready(cell) && is_in_loop(key)) return change_frozen(cell, key, apply);
    }
    apply(word_at(address));
  }

  /// The same for a long range of whole words, with `apply(address, word)`. It makes none ready.
  template <class Apply>
  void change_all(std::uintptr_t begin, std::uintptr_t end, const AccessKey& key, Apply apply) {
    constexpr std::uintptr_t page = ShadowPages::page_size;
    become_large();
    for (std::uintptr_t address = begin; address < end;) {
      collect_if_due();
      const std::uintptr_t count = std::min(end - address, page - address % page) / word_size;
      Cell before = 1;
      Cell after = 0;
      for (Cell& cell : std::span(&pages_.cell_at(address), count)) {
        const Cell old = cell;
        if (is_ready(old)) {
          apply(address, ready_word(old));
        } else if (old == before) {
          cell = after;
        } else if (change_as_before(cell, key)) {
          before = old;
          after = cell;
        } else {
          change_frozen(cell, key, [&](Word& word) { return apply(address, word); });
        }
        address += word_size;
      }
    }
  }

  /// The memory is going to hold something else. Each word that has been used is first shown to
  /// `visit(address, word)`. If that returns true, it may be spared equal words for the same key.
  template <class Visit>
  void forget(std::uintptr_t begin, std::uintptr_t end, const AccessKey& key, Visit visit) {
    if (end <= begin) return;
    Cell seen = 0;
    pages_.erase(begin, end, [&](std::uintptr_t first, std::span<Cell> cells) {
      for (Cell& cell : cells) {
        const Cell old = cell;
        const std::uintptr_t address = first + (&cell - cells.data()) * word_size;
        if (is_ready(old)) {
          visit(address, ready_word(old));
          ready_word(old) = {};
          // A small run keeps its words for the next.
          if (!is_large() && cells.size() < std::tuple_size_v<ShadowPages::Page>) continue;
          ready(old).cell = nullptr;
          unused_.push_back(old);
        } else if (old == 0 || old == seen || change_as_before(cell, key)) {
          seen = old;
        } else if (Word word = frozen_[old / 2];
                   visit(address, word) && word.locations == nullptr) {
          remember(old, key, 0);
        }
        cell = 0;
      }
    });
  }

 private:
  struct Ready {
    Word word;
    Cell* cell = nullptr;
  };
  /// What an access has made of a frozen word.
  struct Change {
    std::uint64_t cause = 0;  ///< The cell and the tag.
    std::uintptr_t pc = 0;
    std::uint64_t epoch = 0;
    Cell result = 0;
  };
  static constexpr int change_bits = 13;
  /// A run that has fewer words keeps them all ready.
  static constexpr std::uint32_t few_words = 2048;

  static Cell cell_of(std::uint32_t index) { return index * Cell{sizeof(Ready)} + 1; }
  [[nodiscard, gnu::always_inline]] Ready& ready(Cell cell) const {
    return *reinterpret_cast<Ready*>(room_.data() + cell - 1);
  }

  [[nodiscard]] bool is_large() const { return change_mask_ != 0; }
  void become_large() {
    if (is_large()) return;
    change_mask_ = (std::size_t{1} << change_bits) - 1;
    changes_ = memory_.allocate_object<Change>(change_mask_ + 1);
    std::uninitialized_fill_n(changes_, change_mask_ + 1, Change());
  }

  static std::uint64_t cause_of(Cell cell, const AccessKey& key) {
    return std::uint64_t{cell} << 32 | key.tag;
  }
  [[nodiscard, gnu::always_inline]] Change& change_for(std::uint64_t cause,
                                                       const AccessKey& key) const {
    return changes_[(cause ^ key.pc << 13) * golden_gamma >> (64 - change_bits) & change_mask_];
  }
  void remember(Cell before, const AccessKey& key, Cell after) {
    const std::uint64_t cause = cause_of(before, key);
    change_for(cause, key) = {cause, key.pc, key.epoch, after};
  }

  /// Whether the same code has just come to another word that was not ready.
  bool is_in_loop(const AccessKey& key) {
    std::uint32_t& latest = latest_epochs_[key.pc * golden_gamma >> 56];
    const auto epoch = static_cast<std::uint32_t>(key.epoch + (key.tag >> Access::task_shift));
    return std::exchange(latest, epoch) == epoch;
  }

  template <class Apply>
  [[gnu::noinline]] void change_frozen(Cell& cell, const AccessKey& key, Apply apply) {
    Word word = cell != 0 ? frozen_[cell / 2] : Word();
    const bool repeats = apply(word) && word.locations == nullptr;
    const Cell before = std::exchange(cell, 2 * frozen_.add(word));
    if (repeats) remember(before, key, cell);
  }

  [[gnu::noinline]] Word& make_ready(std::uintptr_t address) {
    collect_if_due();
    Cell& cell = pages_.cell_at(address);
    if (!is_ready(cell)) {
      const Cell place = take_ready();
      new (&ready(place)) Ready{cell != 0 ? frozen_[cell / 2] : Word(), &cell};
      cell = place;
    }
    return ready_word(cell);
  }

  Cell take_ready() {
    if (!unused_.empty()) {
      const Cell place = unused_.back();
      unused_.pop_back();
      return place;
    }
    if (ready_count_ == few_words) become_large();
    if (ready_count_ < room_.size() / sizeof(Ready)) return cell_of(ready_count_++);
    become_large();
    if (++oldest_ >= ready_count_) oldest_ = 0;
    const auto& [word, cell] = ready(cell_of(oldest_));
    *cell = word.is_blank() && word.locations == nullptr ? 0 : 2 * frozen_.add(word);
    return cell_of(oldest_);
  }

  void collect_if_due() {
    if (frozen_.size() > most_frozen_ || pages_.page_count() > most_pages_) collect();
  }

  /// Drops the frozen words and the pages that are no longer used.
  [[gnu::noinline]] void collect() {
    std::pmr::vector<bool> is_used(frozen_.highest_id() + 1, false, memory_);
    pages_.sweep([&](Cell cell) {
      if (!is_ready(cell)) is_used[cell / 2] = true;
    });
    frozen_.keep_only(is_used);
    std::fill_n(changes_, change_mask_ + 1, Change());
    most_pages_ = std::max(least_limit / 16, 2 * pages_.page_count());
    most_frozen_ = least_limit + frozen_.size() * 3 / 2 + 8 * pages_.page_count();
  }

  static constexpr std::size_t least_limit = 1 << 15;

  std::span<std::byte> room_;
  Change no_change_;
  Change* changes_ = &no_change_;
  std::size_t change_mask_ = 0;
  ShadowPages pages_;
  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::vector<Cell> unused_;  ///< Places for ready words.
  FrozenWords frozen_;
  std::uint32_t ready_count_ = 0;
  std::uint32_t oldest_ = 0;  ///< The ready word that was frozen last. They take turns.
  std::size_t most_pages_ = least_limit / 16;
  std::size_t most_frozen_ = least_limit;
  std::array<std::uint32_t, 256> latest_epochs_{};  ///< By a hash of the code's address.
};

}  // namespace heddle::detail
