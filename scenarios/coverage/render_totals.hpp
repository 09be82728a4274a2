// What both forms of a coverage report count and list.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "coverage/summary.hpp"

namespace heddle::detail {

/// An operation, fault or situation of a system, or a point of a file.
struct CoverageItem {
  std::string_view kind;  ///< "operation", "fault", "situation", "step", "branch" or "check".
  std::string_view name;
  std::uint64_t runs = 0;
  const Point* point = nullptr;  ///< Null for a part of a system.
};

/// In the order of the summary, into which they point.
std::vector<CoverageItem> coverage_items(const SystemCoverage& system);
std::vector<CoverageItem> coverage_items(const FileCoverage& file);

struct CoverageTotal {
  std::string_view kind;
  std::string_view plural;
  std::uint64_t reached = 0;
  std::uint64_t total = 0;
};

/// One for each kind of item.
std::vector<CoverageTotal> coverage_totals(const CoverageSummary& summary);

}  // namespace heddle::detail
