#pragma once

#include "plain/disk/contents.hpp"
#include "plain/disk/losses.hpp"

namespace heddle::detail::plain::disk {

/// What the disk writes whole or not at all.
inline constexpr std::uint64_t sector_size = 512;

/// What is durable of one file's data, and the changes since. docs/files.md has the rules.
class WriteLog {
 public:
  explicit WriteLog(const Contents& durable) : durable_(durable) {}
  WriteLog(const WriteLog&) = delete;
  WriteLog& operator=(const WriteLog&) = delete;
  ~WriteLog();

  void add_write(std::uint64_t offset, Vector<char> bytes, Cause cause, bool is_mapped = false);
  void add_resize(std::uint64_t size);
  /// Makes the sectors in `range` durable, and the length.
  void sync(Range range);
  /// Linux has given up on the writes so far. No later sync covers them.
  void fail_sync();

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  /// How many changes it has ever had.
  [[nodiscard]] std::uint64_t count() const { return settled_ + changes_.size(); }
  /// Makes the first so many of those durable.
  void settle(std::uint64_t count);

  /// Lets the search pick what survives, and gives that. `number` tells the file from others in a
  /// run's choices, and `name` in its story.
  const Contents& lose_power(const LossPattern& pattern, std::uint64_t number,
                             std::string_view name);

 private:
  struct Change {
    enum class Kind : std::uint8_t { write, resize, sync };

    /// Those that it has bytes in, by number.
    [[nodiscard]] Range sectors() const {
      return {range.begin / sector_size, (range.end - 1) / sector_size + 1};
    }
    [[nodiscard]] bool cuts() const { return size_after < size_before; }

    Kind kind;
    Range range;
    std::uint64_t size_before;
    std::uint64_t size_after;
    Cause cause{};
    Vector<char> bytes{};
    bool is_mapped = false;
    /// No sync covers it that comes after so many changes, since one has failed there.
    std::uint64_t failed_after = UINT64_MAX;
  };
  /// A length that the file has had, once so many changes had begun.
  struct Length {
    std::size_t changes;
    std::uint64_t size;
  };
  /// By the number of a sector, the index of a change.
  using BySector = Map<std::uint64_t, std::size_t>;

  [[nodiscard]] std::uint64_t size() const {
    return changes_.empty() ? durable_.size() : changes_.back().size_after;
  }
  [[nodiscard]] bool is_lost(const LossPattern& pattern, std::size_t index,
                             std::uint64_t sector) const;
  [[nodiscard]] Length choose_length(const LossPattern& pattern, FaultId fault) const;
  [[nodiscard]] BySector choose_first_lost(const LossPattern& pattern, FaultId fault, Length length,
                                           std::size_t changes) const;
  /// Gives how many of its bytes are lost.
  std::uint64_t keep_part_of_write(std::size_t index, Length length, const BySector& first_lost);

  Contents durable_;
  Vector<Change> changes_;
  std::uint64_t settled_ = 0;
};

}  // namespace heddle::detail::plain::disk
