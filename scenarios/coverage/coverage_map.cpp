#include "coverage/coverage_map.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "coverage/gauges.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, kind, file, line, column, label)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoverageMap::Measure, name, kind, choices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoverageMap::Layout, file, system, operations, faults, measures,
                                   points)

void CoverageMap::add(const Scenario& scenario) {
  // A part that two files include is one file, however each spells its path.
  const auto normal = [](const std::filesystem::path& path) {
    return path.lexically_normal().string();
  };
  const Origin& origin = scenario.origin;
  const SystemSpec& system = *scenario.system;
  Layout layout{normal(origin.file),         system.name, names_of(system.operations),
                names_of(faults_of(system)), {},          scenario.points};
  for (const Gauge& gauge : gauges_of(system))
    layout.measures.push_back({gauge.name, gauge.type->kind, gauge.type->choices});
  for (Point& point : layout.points) point.file = normal(point.file);

  texts.try_emplace(layout.file, origin.text);
  for (const auto& [path, text] : origin.included)
    texts.try_emplace(normal(std::filesystem::path(origin.file).parent_path() / path), text);
  if (layouts.empty() || layouts.back() != layout) layouts.push_back(std::move(layout));
  cases.push_back(layouts.size() - 1);
}

void to_json(nlohmann::json& json, const CoverageMap& map) {
  json = {{"layouts", map.layouts}, {"cases", map.cases}, {"texts", map.texts}};
}

void from_json(const nlohmann::json& json, CoverageMap& map) {
  json.at("layouts").get_to(map.layouts);
  json.at("cases").get_to(map.cases);
  json.at("texts").get_to(map.texts);
}

}  // namespace heddle::detail
