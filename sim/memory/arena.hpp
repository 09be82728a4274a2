#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

namespace heddle::detail {

/// The heap of the code under test. Each run gets the same addresses in the same order. Pages that
/// hold nothing live go back to the system, so an address need not be used twice, and a use after
/// free is seen however late it comes. Freed blocks are used again, the lowest first, only once the
/// addresses have run out, or too many of them share a page with a live one.
class Arena {
 public:
  /// Blocks start on a line, since libraries hash the low bits of addresses.
  static constexpr std::size_t line_size = 64;
  static constexpr std::size_t page_size = 4096;

  struct Limits {
    std::size_t capacity;    ///< A multiple of `growth`.
    std::size_t growth;      ///< So much is made accessible at a time. A multiple of 256 KiB.
    std::size_t most_waste;  ///< Bytes of freed blocks that may stay resident, besides the live.

    [[nodiscard]] constexpr std::size_t table_size() const { return capacity / line_size; }
  };

  /// `region` is the table and then the heap. It must be accessible up to the first `growth`.
  Arena(std::byte* region, const Limits& limits)
      : lines_(reinterpret_cast<std::uint8_t*>(region)),
        memory_(region + limits.table_size()),
        limits_(limits),
        accessible_(limits.growth) {}

  /// Null if there is no room, or the system refuses the memory.
  void* allocate(std::size_t size, std::size_t alignment, bool zeroed = false) {
    if (!could_hold(size, alignment)) return nullptr;
    const std::size_t count = lines_for(size);
    const std::size_t first = find_room(count, std::max<std::size_t>(alignment / line_size, 1));
    if (first == nowhere || !make_accessible((first + count) * line_size)) return nullptr;
    // To read a fresh page of the table before writing it would take two page faults.
    *static_cast<volatile std::uint8_t*>(lines_ + first) = 0;
    resident_pages_ += empty_pages_among(first, count).size();
    if (count > 1) std::memset(lines_ + first, full, count - 1);
    lines_[first + count - 1] = static_cast<std::uint8_t>(size - (count - 1) * line_size + 1);
    lines_[first] |= starts;
    live_lines_ += count;
    live_bytes_ += size;
    std::byte* block = memory_ + first * line_size;
    // What has never been handed out is zero, and costs nothing until it is touched.
    if (zeroed && (size < page_size || first < highest_)) std::memset(block, 0, size);
    top_ = std::max(top_, first + count);
    highest_ = std::max(highest_, top_);
    return block;
  }

  void free(void* block) {
    const std::size_t first = line_of(block);
    const std::size_t size = size_of(block);
    const std::size_t count = lines_for(size);
    std::memset(lines_ + first, 0, count);
    live_lines_ -= count;
    live_bytes_ -= size;
    const Pages emptied = empty_pages_among(first, count);
    resident_pages_ -= emptied.size();
    if (emptied.size() != 0) give_back_soon(emptied);
  }

  /// All that may hold a block. It can be read.
  [[nodiscard]] std::span<const std::byte> used() const { return {memory_, top_ * line_size}; }
  [[nodiscard]] bool could_hold(std::size_t size, std::size_t alignment) const {
    return size <= limits_.capacity / 2 && alignment <= limits_.growth / 4;
  }
  [[nodiscard]] bool holds(const void* address) const {
    return line_of(address) < limits_.table_size();
  }
  [[nodiscard]] bool is_freed(const void* address) const {
    if (line_of(address) < top_) return lines_[line_of(address)] == 0;
    return outside_count_ != 0 && is_freed_outside(address);
  }
  /// The same the other way round, but false wherever that would take a search.
  [[nodiscard]] bool is_surely_not_freed(const void* address) const {
    return line_of(address) < top_ ? lines_[line_of(address)] != 0 : outside_count_ == 0;
  }
  /// Whether a live block starts there.
  [[nodiscard]] bool is_block(const void* address) const {
    return line_of(address) < top_ && reinterpret_cast<std::uintptr_t>(address) % line_size == 0 &&
           (lines_[line_of(address)] & starts) != 0;
  }
  /// 0 for what is no live block.
  [[nodiscard]] std::size_t size_of(const void* block) const {
    if (!is_block(block)) return 0;
    const std::size_t first = line_of(block);
    if (lines_[first] != (starts | full)) return lines_[first] - starts - 1U;
    const std::size_t end = skip(first + 1, top_, full);
    const bool has_tail = end < top_ && lines_[end] != 0 && lines_[end] < full;
    return (end - first) * line_size + (has_tail ? lines_[end] - 1U : 0);
  }
  /// The sum of the sizes that were asked for, over the blocks that have not been freed.
  [[nodiscard]] std::size_t live_bytes() const { return live_bytes_; }

  /// Of the pages that hold something live.
  [[nodiscard]] std::size_t resident_bytes() const { return resident_pages_ * page_size; }
  /// Calls `visit(block, size)` for each live block.
  template <class Visit>
  void for_each_block(Visit visit) const {
    for (std::size_t line = skip(0, top_, 0); line < top_;) {
      const std::size_t size = size_of(memory_ + line * line_size);
      visit(memory_ + line * line_size, size);
      line = skip(line + lines_for(size), top_, 0);
    }
  }

  /// Failed runs leak all that they own. Once that is much, large blocks should come from
  /// elsewhere, so that the addresses last.
  [[nodiscard]] bool turns_away(std::size_t size) const {
    constexpr std::size_t large = std::size_t{256} << 10;
    return size >= large && left_by_runs_ > limits_.capacity / 16;
  }
  /// Takes such a block in place of `free`, and gives its pages back. The result is an older one
  /// that is no longer known as freed and should now be freed for real, or null.
  void* keep_freed_outside(void* block, std::size_t size) {
    const auto begin = reinterpret_cast<std::uintptr_t>(block);
    const std::uintptr_t first_page = round_up(begin, page_size);
    madvise(reinterpret_cast<void*>(first_page),
            (begin + size - first_page) / page_size * page_size, MADV_DONTNEED);
    const Outside older =
        std::exchange(outside_[outside_count_++ % outside_.size()], {begin, size});
    return reinterpret_cast<void*>(older.begin);
  }

  /// What the run has left allocated may belong to a static, so it stays.
  void end_run() {
    if (live_lines_ == 0) top_ = 0;
    while (top_ > 0 && lines_[top_ - 1] == 0) --top_;
    sweep_ = 0;
    left_by_runs_ = live_bytes_;
  }

 private:
  // The table has a byte for each line: 0 if it is free, else 1 more than the bytes in use.
  static constexpr std::uint8_t full = line_size + 1;
  static constexpr std::uint8_t starts = 0x80;
  static constexpr std::size_t page_lines = page_size / line_size;
  static constexpr std::size_t nowhere = SIZE_MAX;

  struct Pages {
    std::size_t begin, end;
    [[nodiscard]] std::size_t size() const { return end > begin ? end - begin : 0; }
  };

  struct Outside {
    std::uintptr_t begin;
    std::size_t size;
  };

  [[gnu::noinline]] bool is_freed_outside(const void* address) const {
    return std::ranges::any_of(outside_, [&](const Outside& block) {
      return reinterpret_cast<std::uintptr_t>(address) - block.begin < block.size;
    });
  }

  static std::size_t lines_for(std::size_t size) {
    return std::max<std::size_t>((size + line_size - 1) / line_size, 1);
  }
  static std::size_t round_up(std::size_t number, std::size_t step) {
    return step == 1 ? number : (number + step - 1) / step * step;
  }
  [[nodiscard]] std::size_t line_of(const void* address) const {
    return (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory_)) /
           line_size;
  }

  /// The first line from `line` on whose entry is not `entry`, or else `end`.
  [[nodiscard]] std::size_t skip(std::size_t line, std::size_t end, std::uint8_t entry) const {
    for (std::uint64_t eight = 0; line + sizeof eight <= end; line += sizeof eight) {
      std::memcpy(&eight, lines_ + line, sizeof eight);
      if (eight != entry * std::uint64_t{0x0101'0101'0101'0101}) break;
    }
    while (line < end && lines_[line] == entry) ++line;
    return line;
  }
  [[nodiscard]] bool are_free(std::size_t first, std::size_t count) const {
    return skip(first, first + count, 0) == first + count;
  }
  [[nodiscard]] bool is_empty(std::size_t page) const {
    std::array<std::uint64_t, page_lines / sizeof(std::uint64_t)> entries;
    std::memcpy(entries.data(), lines_ + page * page_lines, sizeof entries);
    std::uint64_t any = 0;
    for (const std::uint64_t eight : entries) any |= eight;
    return any == 0;
  }
  /// Of the pages that these free lines lie in.
  [[nodiscard]] Pages empty_pages_among(std::size_t first, std::size_t count) const {
    Pages pages{first / page_lines, (first + count - 1) / page_lines + 1};
    if (!is_empty(pages.begin)) ++pages.begin;
    if (pages.size() != 0 && !is_empty(pages.end - 1)) --pages.end;
    return pages;
  }

  std::size_t find_room(std::size_t count, std::size_t step) {
    const std::size_t waste = resident_pages_ * page_lines - live_lines_;
    if (waste > limits_.most_waste / line_size + live_lines_ && count < page_lines && step == 1) {
      if (const std::size_t hole = find_hole(count); hole != nowhere) return hole;
    }
    const std::size_t first = round_up(top_, step);
    if (first + count <= limits_.table_size()) return first;
    const std::size_t gap = find_gap(sweep_, count, step);
    return gap != nowhere ? gap : find_gap(0, count, step);
  }

  /// Looks through the next few pages that are in use.
  [[gnu::noinline]] std::size_t find_hole(std::size_t count) {
    for (int pages_left = 8; pages_left > 0;) {
      if (sweep_ >= top_) sweep_ = 0;
      const std::size_t end = round_up(sweep_ + 1, page_lines);
      if (!is_empty(sweep_ / page_lines)) {
        --pages_left;
        for (std::size_t first = sweep_; first + count <= end; ++first) {
          if (!are_free(first, count)) continue;
          sweep_ = first + count;
          return first;
        }
      }
      sweep_ = end;
    }
    return nowhere;
  }

  [[gnu::noinline]] std::size_t find_gap(std::size_t from, std::size_t count, std::size_t step) {
    for (std::size_t first = round_up(from, step); first + count <= limits_.table_size();) {
      const std::size_t used = skip(first, first + count, 0);
      if (used == first + count) {
        sweep_ = used;
        return first;
      }
      first = round_up(skip(used + 1, top_, full), step);
    }
    return nowhere;
  }

  bool make_accessible(std::size_t end) {
    if (end <= accessible_) [[likely]]
      return true;
    end = round_up(end, limits_.growth);
    if (mprotect(memory_ + accessible_, end - accessible_, PROT_READ | PROT_WRITE) != 0)
      return false;
    accessible_ = end;
    return true;
  }

  /// Pages go back in batches, since small runs use the same few again and again.
  [[gnu::noinline]] void give_back_soon(Pages pages) {
    constexpr std::size_t batch = (std::size_t{8} << 20) / page_size;
    emptied_[emptied_count_++] = pages;
    emptied_pages_ += pages.size();
    if (emptied_count_ < emptied_.size() && emptied_pages_ < batch) return;
    merge_emptied();
    if (emptied_count_ < emptied_.size() / 2 && emptied_pages_ < batch / 2) return;
    for (const Pages& each : std::span(emptied_).first(emptied_count_)) give_back(each);
    emptied_count_ = emptied_pages_ = 0;
  }

  void merge_emptied() {
    const auto all = std::span(emptied_).first(emptied_count_);
    std::ranges::sort(all, {}, &Pages::begin);
    emptied_count_ = emptied_pages_ = 0;
    for (const Pages next : all) {
      if (emptied_count_ == 0 || next.begin > emptied_[emptied_count_ - 1].end)
        emptied_[emptied_count_++] = {next.begin, next.begin};
      Pages& last = emptied_[emptied_count_ - 1];
      emptied_pages_ += Pages{last.end, next.end}.size();
      last.end = std::max(last.end, next.end);
    }
  }

  /// Those that are still empty, and the pages of the table that are all zero with them.
  void give_back(Pages pages) {
    for (std::size_t page = pages.begin; page < pages.end; ++page) {
      const std::size_t first = page;
      while (page < pages.end && is_empty(page)) ++page;
      if (page == first) continue;
      madvise(memory_ + first * page_size, (page - first) * page_size, MADV_DONTNEED);
      Pages table{first * page_lines / page_size, (page * page_lines - 1) / page_size + 1};
      if (!are_free(table.begin * page_size, page_size)) ++table.begin;
      if (table.size() != 0 && !are_free((table.end - 1) * page_size, page_size)) --table.end;
      if (table.size() != 0)
        madvise(lines_ + table.begin * page_size, table.size() * page_size, MADV_DONTNEED);
    }
  }

  std::uint8_t* lines_;
  std::byte* memory_;
  Limits limits_;
  std::size_t accessible_;
  // These count lines.
  std::size_t top_ = 0;      ///< No block lies beyond it.
  std::size_t highest_ = 0;  ///< The highest that `top_` has been.
  std::size_t sweep_ = 0;    ///< Where the search for a freed block to use again goes on.
  std::size_t live_lines_ = 0;

  std::size_t live_bytes_ = 0;
  std::size_t resident_pages_ = 0;  ///< Those that hold something live.
  std::size_t emptied_count_ = 0;
  std::size_t emptied_pages_ = 0;
  std::size_t left_by_runs_ = 0;  ///< In bytes.
  std::size_t outside_count_ = 0;
  std::array<Pages, 128> emptied_;
  std::array<Outside, 64> outside_{};
};

}  // namespace heddle::detail
