#include "language/compile_faults.hpp"

#include <fmt/format.h>

#include "language/fields.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

double read_chance(const Node& node, ConstantReader& constants, Diagnostics& diagnostics) {
  std::string text = constants.plain_number(node, type_of<double>()).value_or(node).text;
  const bool percent = text.ends_with('%');
  if (percent) text.pop_back();
  const double chance = read_real(text).value_or(-1) / (percent ? 100 : 1);
  if (chance >= 0 && chance <= 1) return chance;
  diagnostics.error(node.at, fmt::format("expected a chance such as 10% or 0.1, but found \"{}\"",
                                         node.value().text()));
  return 0;
}

Fault read_fault(const std::string& name, const Node& value, ConstantReader& constants,
                 Diagnostics& diagnostics) {
  Fault fault{name};
  if (value.is_blank()) return fault;
  if (!value.is_map()) {
    const std::optional<bool> on = read_boolean(value.text);
    if (!on.value_or(false)) fault.chance = on ? 0 : read_chance(value, constants, diagnostics);
    return fault;
  }
  const Fields fields(value, {"chance", "up_to", "until", "at_most"}, "key of a fault",
                      diagnostics);
  const auto read = [&]<class T>(std::string_view key, std::optional<T>& target) {
    if (const auto given = fields[key] != nullptr
                               ? constants.read_setting(*fields[key], type_of<T>())
                               : std::nullopt)
      target = from_value<T>(*given);
  };
  if (fields["chance"] != nullptr)
    fault.chance = read_chance(*fields["chance"], constants, diagnostics);
  read("up_to", fault.up_to);
  read("until", fault.until);
  read("at_most", fault.at_most);
  return fault;
}

}  // namespace

std::vector<Fault> compile_faults(const Node& faults, const SystemSpec& system,
                                  ConstantReader& constants, Diagnostics& diagnostics) {
  // A list names faults with their defaults, and may mix them with maps.
  Node map{.kind = Node::Kind::map, .at = faults.at, .entries = faults.entries};
  for (const Node& item : faults.is_scalar() ? std::vector{faults} : faults.items) {
    if (item.is_list()) require_map(item, "faults", diagnostics);
    if (item.is_scalar() && !item.is_blank() && folded(item.text) != "none")
      map.entries.push_back({item, {.at = item.at}});
    std::ranges::copy(item.entries, std::back_inserter(map.entries));
  }
  const std::vector<std::string> known = names_of(faults_of(system));
  const Fields fields(map, known, "fault", diagnostics);
  std::vector<Fault> compiled;
  for (const std::string& name : known) {
    if (const Node* value = fields[name])
      compiled.push_back(read_fault(name, *value, constants, diagnostics));
  }
  return compiled;
}

}  // namespace heddle::detail
