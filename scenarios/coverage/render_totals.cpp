#include "coverage/render_totals.hpp"

#include <algorithm>

namespace heddle::detail {

std::vector<CoverageItem> coverage_items(const SystemCoverage& system) {
  std::vector<CoverageItem> items;
  items.reserve(system.operations.size() + system.faults.size() + system.situations.size());
  for (const OperationCoverage& it : system.operations)
    items.push_back({"operation", it.name, it.runs});
  for (const NamedCount& it : system.faults) items.push_back({"fault", it.name, it.runs});
  for (const NamedCount& it : system.situations) items.push_back({"situation", it.name, it.runs});
  return items;
}

std::vector<CoverageItem> coverage_items(const FileCoverage& file) {
  std::vector<CoverageItem> items;
  items.reserve(file.points.size());
  for (const auto& [point, runs] : file.points) {
    std::string_view kind = "step";
    if (point.kind == Point::Kind::branch) kind = "branch";
    if (point.kind == Point::Kind::check) kind = "check";
    items.push_back({kind, point.label, runs, &point});
  }
  return items;
}

std::vector<CoverageTotal> coverage_totals(const CoverageSummary& summary) {
  std::vector<CoverageTotal> totals{{"operation", "operations"}, {"fault", "faults"},
                                    {"situation", "situations"}, {"step", "steps"},
                                    {"branch", "branches"},      {"check", "checks"}};
  const auto count = [&](const std::vector<CoverageItem>& items) {
    for (const CoverageItem& item : items) {
      CoverageTotal& sum = *std::ranges::find(totals, item.kind, &CoverageTotal::kind);
      ++sum.total;
      if (item.runs != 0) ++sum.reached;
    }
  };
  for (const SystemCoverage& system : summary.systems) count(coverage_items(system));
  for (const FileCoverage& file : summary.files) count(coverage_items(file));
  return totals;
}

}  // namespace heddle::detail
