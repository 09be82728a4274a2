#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/reach.hpp"

namespace heddle::detail {

/// How many runs got to each thing in their `Reach`. Counts add up in any order.
struct ReachCounts {
  /// An error's text may hold a number or a name, so only this many, the first in the alphabet, are
  /// kept for each mark.
  static constexpr std::size_t most_errors = 32;

  void add(const Reach& run);
  void add(const ReachCounts& other);
  [[nodiscard]] bool empty() const { return marks.empty() && ranges.empty() && faults.empty(); }
  [[nodiscard]] std::uint64_t runs_at(std::size_t mark) const {
    return mark < marks.size() ? marks[mark] : 0;
  }

  std::vector<std::uint64_t> marks;
  std::map<std::uint32_t, std::map<std::string, std::uint64_t>> errors;
  std::vector<Span> ranges;
  std::map<std::string, std::uint64_t> faults;  ///< Has every fault that the code asked about.
};

}  // namespace heddle::detail
