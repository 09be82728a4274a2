#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "format/json_dump.hpp"
#include "language/registry.hpp"
#include "render/words.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

using Json = nlohmann::ordered_json;

template <class Spec>
Json entry_of(const Spec& spec) {
  Json entry{{"name", spec.name}, {"help", spec.help}};
  if constexpr (std::is_base_of_v<ParameterSpec, Spec>) entry["type"] = type_text(spec.type);
  return entry;
}

Json describe(const SystemSpec& system) {
  Json about = entry_of(system);
  for (const char* part :
       {"settings", "operations", "observables", "properties", "faults", "defects"}) {
    about[part] = Json::array();
  }
  for (const SettingSpec& setting : system.settings) {
    about["settings"].emplace_back(entry_of(setting))["default"] = setting.initial.text();
  }
  for (const OperationSpec& operation : system.operations) {
    Json& entry = about["operations"].emplace_back(entry_of(operation));
    entry["arguments"] = Json::array();
    for (const ParameterSpec& argument : operation.arguments) {
      entry["arguments"].emplace_back(entry_of(argument))["optional"] = argument.type.optional;
    }
    if (operation.result) entry["returns"] = type_text(*operation.result);
  }
  for (const ObservableSpec& observable : system.observables)
    about["observables"].push_back(entry_of(observable));
  for (const ParameterSpec& observable : common_observables())
    about["observables"].push_back(entry_of(observable));
  for (const PropertySpec& property : system.properties)
    about["properties"].push_back(entry_of(property));
  for (const FaultSpec& fault : faults_of(system)) about["faults"].push_back(entry_of(fault));
  for (const DefectSpec& defect : system.defects) {
    about["defects"].emplace_back(entry_of(defect))["breaks"] = defect.breaks;
  }
  return about;
}

std::string entry_text(const Json& entry, std::size_t indent, std::size_t width) {
  std::string facts = entry.value("type", "");
  if (entry.value("optional", false)) facts += "; optional";
  if (entry.contains("default")) facts += "; default " + entry.value("default", "");
  if (entry.contains("returns")) facts += "returns " + entry.value("returns", "");
  if (entry.contains("breaks")) facts += "breaks " + entry.value("breaks", "");
  std::string text =
      fmt::format("{}{}  {}{}\n", std::string(indent, ' '), padded(entry.value("name", ""), width),
                  entry.value("help", ""), facts.empty() ? "" : " (" + facts + ')');
  for (const Json& argument : entry.value("arguments", Json::array()))
    text += entry_text(argument, indent + 2, width - 2);
  return text;
}

std::string system_text(const Json& system) {
  std::string text = entry_text(system, 0, 0);
  for (const auto& part : system.items()) {
    if (!part.value().is_array() || part.value().empty()) continue;
    std::size_t width = 12;
    for (const Json& entry : part.value())
      width = std::max(width, width_of(entry.value("name", "")));
    text += fmt::format("  {}\n", part.key());
    for (const Json& entry : part.value()) text += entry_text(entry, 4, width);
  }
  return text;
}

}  // namespace

int list_command(const Arguments& arguments) {
  Json chosen = Json::array();
  for (const std::string& name : arguments.paths.empty() ? names_of(systems()) : arguments.paths) {
    chosen.push_back(describe(system_named(name)));
  }
  if (arguments.format == "json") {
    print(dump_json(Json{{"systems", chosen}}, 2) + '\n');
    return all_held;
  }
  for (const Json& system : chosen) print(system_text(system) + '\n');
  for (const auto& [heading, words] : {std::pair{"keys of a scenario", &top_level_keys()},
                                       {"steps of every system", &common_steps()},
                                       {"values", &value_words()},
                                       {"matchers", &matchers()}}) {
    print(fmt::format("{}{}\n", words == &top_level_keys() ? "" : "\n", heading));
    for (const ParameterSpec& word : *words)
      print(fmt::format("    {:14}  {}\n", word.name, word.help));
  }
  return all_held;
}

}  // namespace heddle::detail
