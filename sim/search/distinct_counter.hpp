#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <unordered_set>
#include <utility>

namespace heddle::detail {

/// Counts distinct digests in bounded memory. It is exact up to `capacity`; from there it keeps
/// one digest in 2, then one in 4 and so on, which is good to about 1%.
class DistinctCounter {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 16;

  void add(std::uint64_t digest) {
    if (std::countl_zero(digest) < level_) return;
    // A small program repeats a few runs, and this is quicker than the set.
    if (std::exchange(recent_[digest % recent_.size()], digest) == digest) return;
    kept_.insert(digest);
    if (kept_.size() <= capacity) return;
    ++level_;
    std::erase_if(kept_, [&](std::uint64_t kept) { return std::countl_zero(kept) < level_; });
  }
  [[nodiscard]] std::uint64_t count() const { return kept_.size() << level_; }

 private:
  std::unordered_set<std::uint64_t> kept_;
  std::array<std::uint64_t, 256> recent_{};
  int level_ = 0;
};

}  // namespace heddle::detail
