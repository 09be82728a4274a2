#include <cmath>
#include <nlohmann/json.hpp>

#include "coverage/render.hpp"
#include "coverage/render_totals.hpp"
#include "format/json_dump.hpp"

namespace heddle::detail {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson counts_report(const std::vector<NamedCount>& counts) {
  ReportJson list = ReportJson::array();
  for (const NamedCount& it : counts) list.push_back({{"name", it.name}, {"runs", it.runs}});
  return list;
}

/// Durations and times are written as in a scenario.
ReportJson bound_report(const Value& bound) {
  switch (bound.kind()) {
    case Value::Kind::boolean:
      return bound.integer() != 0;
    case Value::Kind::integer:
      return bound.integer();
    case Value::Kind::real:
      // JSON has no infinite numbers.
      if (std::isfinite(bound.real())) return bound.real();
      [[fallthrough]];
    default:
      return bound.text();
  }
}

ReportJson system_report(const SystemCoverage& system) {
  ReportJson operations = ReportJson::array();
  for (const OperationCoverage& it : system.operations) {
    operations.push_back(
        {{"name", it.name}, {"runs", it.runs}, {"errors", counts_report(it.errors)}});
  }
  ReportJson observables = ReportJson::array();
  for (const ObservableCoverage& it : system.observables) {
    observables.push_back({{"name", it.name},
                           {"by_length", it.by_length},
                           {"least", it.range ? bound_report(it.range->least) : ReportJson()},
                           {"most", it.range ? bound_report(it.range->most) : ReportJson()}});
  }
  return {{"name", system.name},
          {"runs", system.runs},
          {"operations", std::move(operations)},
          {"faults", counts_report(system.faults)},
          {"situations", counts_report(system.situations)},
          {"observables", std::move(observables)}};
}

ReportJson item_report(const CoverageItem& item) {
  ReportJson report{{"kind", item.kind}, {"name", item.name}};
  if (item.point != nullptr) {
    report["line"] = item.point->line;
    report["column"] = item.point->column;
  }
  return report;
}

}  // namespace

std::string coverage_json(const CoverageSummary& summary) {
  ReportJson missed = ReportJson::array();
  ReportJson systems = ReportJson::array();
  for (const SystemCoverage& system : summary.systems) {
    for (const CoverageItem& item : coverage_items(system)) {
      if (item.runs == 0) missed.emplace_back(item_report(item))["system"] = system.name;
    }
    systems.push_back(system_report(system));
  }
  ReportJson files = ReportJson::array();
  for (const FileCoverage& file : summary.files) {
    ReportJson points = ReportJson::array();
    for (const CoverageItem& item : coverage_items(file)) {
      if (item.runs == 0) missed.emplace_back(item_report(item))["file"] = file.path;
      points.emplace_back(item_report(item))["runs"] = item.runs;
    }
    files.push_back({{"path", file.path}, {"points", std::move(points)}});
  }
  ReportJson totals;
  for (const CoverageTotal& it : coverage_totals(summary))
    totals[std::string(it.plural)] = {{"reached", it.reached}, {"total", it.total}};
  // By its first key, `find_scenario_files` tells this file from a scenario.
  const ReportJson report{{"heddle_coverage", 1},
                          {"never_reached", std::move(missed)},
                          {"totals", std::move(totals)},
                          {"systems", std::move(systems)},
                          {"files", std::move(files)}};
  return dump_json(report, 2) + '\n';
}

}  // namespace heddle::detail
