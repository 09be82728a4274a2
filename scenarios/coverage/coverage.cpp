#include "coverage/coverage.hpp"

#include <fmt/format.h>

#include "check/warnings.hpp"
#include "coverage/gauges.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

using Layout = CoverageMap::Layout;

void add_counts(RunCounts& sum, const RunCounts& counts) {
  sum.runs += counts.runs;
  sum.reach.add(counts.reach);
  for (const auto& [situation, runs] : counts.situations) sum.situations[situation] += runs;
}

void add_points(std::map<Point, std::uint64_t>& sum, const Layout& layout,
                const RunCounts& counts) {
  for (std::size_t index = 0; index < layout.points.size(); ++index)
    sum[layout.points[index]] += counts.reach.runs_at(layout.operations.size() + index);
}

std::vector<NamedCount> named_counts(const std::map<std::string, std::uint64_t>& counts) {
  std::vector<NamedCount> named;
  named.reserve(counts.size());
  for (const auto& [name, runs] : counts) named.push_back({name, runs});
  return named;
}

/// The marks of points in `counts` may be of several layouts, and are not read.
SystemCoverage system_coverage(const Layout& layout, RunCounts counts) {
  ReachCounts& reach = counts.reach;
  SystemCoverage system{layout.system, counts.runs};
  for (std::uint32_t mark = 0; mark < layout.operations.size(); ++mark)
    system.operations.push_back(
        {layout.operations[mark], reach.runs_at(mark), named_counts(reach.errors[mark])});
  // Code may ask about a fault that no scenario of this system can name.
  std::erase_if(reach.faults, [](const auto& fault) { return fault.second == 0; });
  for (const std::string& fault : layout.faults) reach.faults.try_emplace(fault);
  system.faults = named_counts(reach.faults);
  system.situations = named_counts(counts.situations);
  reach.ranges.resize(layout.measures.size());
  for (std::size_t index = 0; index < layout.measures.size(); ++index) {
    const Type type{.kind = layout.measures[index].kind, .choices = layout.measures[index].choices};
    const Gauge gauge{.name = layout.measures[index].name, .type = &type};
    ObservableCoverage& observable =
        system.observables.emplace_back(ObservableCoverage{gauge.name, gauge.by_length()});
    if (const Span& span = reach.ranges[index]; !span.empty())
      observable.range = {gauge.value_at(span.least), gauge.value_at(span.most)};
  }
  return system;
}

}  // namespace

void Coverage::add(std::size_t index, const RunCounts& counts) {
  add_counts(counts_[map_.cases.at(index)], counts);
}

void Coverage::require_reach(std::size_t index, const RunCounts& counts,
                             const std::vector<std::string>& faults) {
  const std::size_t layout = map_.cases.at(index);
  Required& required = required_[map_.layouts.at(layout).file];
  required.layouts.insert(layout);
  required.faults.insert(faults.begin(), faults.end());
  for (const auto& situation : counts.situations) required.situations.insert(situation.first);
}

CoverageSummary Coverage::summary() const {
  std::map<std::string, std::pair<const Layout*, RunCounts>> systems;
  std::map<Point, std::uint64_t> points;
  for (std::size_t index = 0; index < map_.layouts.size(); ++index) {
    const Layout& layout = map_.layouts[index];
    const RunCounts counts = counts_.contains(index) ? counts_.at(index) : RunCounts{};
    systems[layout.system].first = &layout;
    add_counts(systems[layout.system].second, counts);
    add_points(points, layout, counts);
  }
  CoverageSummary summary;
  for (const auto& [name, system] : systems)
    summary.systems.push_back(system_coverage(*system.first, system.second));
  std::map<std::string, std::vector<PointCoverage>> files;
  for (const auto& [point, runs] : points) files[point.file].push_back({point, runs});
  for (auto& [path, listed] : files) {
    std::ranges::stable_sort(listed, {}, [](const PointCoverage& it) {
      return std::pair(it.point.line, it.point.column);
    });
    summary.files.push_back(
        {path, map_.texts.contains(path) ? map_.texts.at(path) : "", std::move(listed)});
  }
  return summary;
}

std::vector<Warning> Coverage::warnings() const {
  std::vector<Warning> warnings;
  for (const auto& [file, required] : required_)
    add_warnings(warnings, warnings_of(file, required));
  return warnings;
}

std::vector<Warning> Coverage::warnings_of(const std::string& file,
                                           const Required& required) const {
  RunCounts sum;
  std::map<Point, std::uint64_t> points;
  for (const auto& [index, counts] : counts_) {
    if (map_.layouts.at(index).file != file) continue;
    add_counts(sum, counts);
    add_points(points, map_.layouts[index], counts);
  }
  std::erase_if(sum.situations, [&](const auto& situation) {
    return !required.situations.contains(situation.first);
  });
  const std::vector<std::string> faults(required.faults.begin(), required.faults.end());
  std::vector<Warning> warnings = reach_warnings(file, faults, sum);
  for (const std::size_t index : required.layouts) {
    for (const Point& point : map_.layouts[index].points) {
      if (point.kind != Point::Kind::check || points[point] != 0) continue;
      const std::string place = fmt::format("{}:{}", point.file, point.line);
      warnings.push_back(
          {"never_ran", place,
           fmt::format("the check \"{}\" at {} never ran in {}{}.", point.label, place,
                       counted(sum.runs, "run"), point.file == file ? "" : " of " + file)});
    }
  }
  return warnings;
}

}  // namespace heddle::detail
