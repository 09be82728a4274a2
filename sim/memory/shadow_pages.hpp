#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <span>
#include <utility>

namespace heddle::detail {

/// A cell of 32 bits for each word of the address space. All begin as 0, and take memory only in
/// the pages that are in use.
class ShadowPages {
 public:
  using Cell = std::uint32_t;
  static constexpr std::uintptr_t word_size = 8;
  static constexpr std::uintptr_t page_size = 4096;
  using Page = std::array<Cell, page_size / word_size>;

  explicit ShadowPages(std::pmr::memory_resource& memory) : memory_(&memory), areas_(&memory) {}

  [[nodiscard]] std::size_t page_count() const { return page_count_; }

  /// Null unless its page is there, and its surroundings have been used lately.
  [[nodiscard, gnu::always_inline]] Cell* recent_cell_at(std::uintptr_t address) const {
    const Recent& recent = recent_[address / area_size % recent_.size()];
    if (recent.number != address / area_size) [[unlikely]]
      return nullptr;
    Page* page = (*recent.area)[address % area_size / page_size];
    return page != nullptr ? &(*page)[address % page_size / word_size] : nullptr;
  }

  Cell& cell_at(std::uintptr_t address) {
    Cell* cell = recent_cell_at(address);
    return cell != nullptr ? *cell : look_up(address);
  }

  /// Calls `visit(address, cells)` for each stretch of the range that lies in one page, if that is
  /// there. It must leave them 0.
  template <class Visit>
  void erase(std::uintptr_t begin, std::uintptr_t end, Visit visit) {
    const auto words_in = [](std::uintptr_t size) { return (size + word_size - 1) / word_size; };
    begin -= begin % word_size;
    if (Cell* cell = recent_cell_at(begin);
        cell != nullptr && end - begin < page_size - begin % page_size)
      return visit(begin, std::span(cell, words_in(end - begin)));
    for (auto area = areas_.lower_bound(begin / area_size);
         area != areas_.end() && area->first * area_size < end; ++area) {
      const std::uintptr_t last = std::min(end, (area->first + 1) * area_size);
      for (std::uintptr_t from = std::max(begin, area->first * area_size), to = 0; from < last;
           from = to) {
        to = std::min(last, (from / page_size + 1) * page_size);
        Page*& page = area->second[from % area_size / page_size];
        if (page == nullptr) continue;
        visit(from, std::span(*page).subspan(from % page_size / word_size, words_in(to - from)));
        if (to - from == page_size) drop(page);
      }
    }
  }

  /// Shows `visit` each cell that is not 0, but for repeats, and drops the pages that have none.
  template <class Visit>
  void sweep(Visit visit) {
    recent_.fill({});
    for (auto area = areas_.begin(); area != areas_.end();) {
      bool is_used = false;
      for (Page*& page : area->second) {
        if (page == nullptr) continue;
        Cell last = 0;
        for (const Cell cell : *page) {
          if (cell != last && cell != 0) visit(last = cell);
        }
        last != 0 ? void(is_used = true) : drop(page);
      }
      area = is_used ? std::next(area) : areas_.erase(area);
    }
  }

 private:
  using Area = std::array<Page*, 512>;
  static constexpr std::uintptr_t area_size = page_size * std::tuple_size_v<Area>;
  struct Recent {
    std::uintptr_t number = UINTPTR_MAX;
    Area* area = nullptr;
  };

  [[gnu::noinline]] Cell& look_up(std::uintptr_t address) {
    const std::uintptr_t number = address / area_size;
    Recent& recent = recent_[number % recent_.size()];
    if (recent.number != number) recent = {number, &areas_[number]};
    Page*& page = (*recent.area)[address % area_size / page_size];
    if (page == nullptr) {
      page = memory_.new_object<Page>();
      ++page_count_;
    }
    return (*page)[address % page_size / word_size];
  }

  void drop(Page*& page) {
    memory_.delete_object(std::exchange(page, nullptr));
    --page_count_;
  }

  std::array<Recent, 1024> recent_{};
  std::pmr::polymorphic_allocator<> memory_;
  std::pmr::map<std::uintptr_t, Area> areas_;
  std::size_t page_count_ = 0;
};

}  // namespace heddle::detail
