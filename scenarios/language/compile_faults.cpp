#include <fmt/format.h>

#include "language/compiler.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {

void Compiler::read_faults(const Node& faults) {
  // A list names faults with their defaults, and may mix them with maps.
  Node map{.kind = Node::Kind::map, .at = faults.at, .entries = faults.entries};
  for (const Node& item : faults.is_scalar() ? std::vector{faults} : faults.items) {
    if (item.is_list()) require_map(item, "faults");
    if (item.is_scalar() && !item.is_blank() && folded(item.text) != "none")
      map.entries.push_back({item, {.at = item.at}});
    std::ranges::copy(item.entries, std::back_inserter(map.entries));
  }
  const std::vector<std::string> known = names_of(faults_of(*scenario_.system));
  const Fields fields(map, known, "fault", diagnostics_);
  for (const std::string& name : known) {
    if (const Node* value = fields[name])
      scenario_.rules.faults.push_back(read_fault(name, *value));
  }
}

Fault Compiler::read_fault(const std::string& name, const Node& value) {
  Fault fault{name};
  if (value.is_blank()) return fault;
  if (!value.is_map()) {
    const std::optional<bool> on = read_boolean(value.text);
    if (!on.value_or(false)) fault.chance = on ? 0 : read_chance(value);
    return fault;
  }
  const Fields fields(value, {"chance", "up_to", "until", "at_most"}, "key of a fault",
                      diagnostics_);
  const auto read = [&]<class T>(std::string_view key, std::optional<T>& target) {
    if (const auto given =
            fields[key] != nullptr ? setting(*fields[key], type_of<T>()) : std::nullopt)
      target = from_value<T>(*given);
  };
  if (fields["chance"] != nullptr) fault.chance = read_chance(*fields["chance"]);
  read("up_to", fault.up_to);
  read("until", fault.until);
  read("at_most", fault.at_most);
  return fault;
}

double Compiler::read_chance(const Node& node) {
  std::string text = plain_number(node, type_of<double>()).value_or(node).text;
  const bool percent = text.ends_with('%');
  if (percent) text.pop_back();
  const double chance = read_real(text).value_or(-1) / (percent ? 100 : 1);
  if (chance >= 0 && chance <= 1) return chance;
  diagnostics_.error(node.at, fmt::format("expected a chance such as 10% or 0.1, but found \"{}\"",
                                          node.value().text()));
  return 0;
}

}  // namespace heddle::detail
