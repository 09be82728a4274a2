#include "language/name_checker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/names.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {

void NameChecker::define_variable(const std::string& name, Position at) {
  variables_.insert(name);
  const auto is_same = [&](const Node::Entry& cell) {
    return folded(cell.key.text) == folded(name);
  };
  if (row_ != nullptr && std::ranges::any_of(row_->cells, is_same))
    diagnostics_.error(at, "a column of \"cases\" has this name already");
  if (name.empty() || name.starts_with('$') || is_reserved_name(name))
    diagnostics_.error(at, "a saved name has no $ here, and is neither \"i\" nor \"actor\"");
}

void NameChecker::define_gate(const Expression& gate) {
  has_computed_gate_ |= !is_constant(gate);
  gates_.insert(gate.constant.text());
}

void NameChecker::report_unknown_variable(const Use& use) const {
  std::vector<std::string> known;
  if (row_ != nullptr) {
    for (const Node::Entry& cell : row_->cells) known.push_back('$' + cell.key.text);
  }
  for (const std::string& name : variables_) known.push_back('$' + name);
  const std::string hint = suggestion('$' + use.name, known);
  if (row_ != nullptr && row_->at.source == use.at.source) {
    diagnostics_.error(
        use.at, fmt::format("unknown name ${}: the case on line {} has no such key{}", use.name,
                            row_->at.line, hint));
    return;
  }
  diagnostics_.error(
      use.at, fmt::format("unknown name ${}, which {} (write $$ for a dollar){}", use.name,
                          row_ != nullptr ? "is no column of the table" : "no step saves", hint));
}

void NameChecker::check(const std::vector<Actor>& actors) const {
  for (const Use& use : variable_uses_) {
    if (!variables_.contains(use.name) && !diagnostics_.is_full()) report_unknown_variable(use);
  }
  for (const Use& use : gate_uses_) {
    if (has_computed_gate_ || gates_.contains(use.name)) continue;
    const std::string hint = suggestion(use.name, {gates_.begin(), gates_.end()});
    diagnostics_.warning(use.at, fmt::format("nobody signals the gate \"{}\"{}", use.name,
                                             hint.ends_with('?') ? hint : ""));
  }
  std::set<std::string> instances;
  for (const Actor& actor : actors)
    instances.insert(actor.instances.begin(), actor.instances.end());
  std::set<std::string> actors_and_instances = instances;
  for (const Actor& actor : actors) actors_and_instances.insert(actor.name);
  const auto require_known = [&](const std::vector<Use>& uses, const std::set<std::string>& known) {
    for (const Use& use : uses) {
      if (known.contains(use.name)) continue;
      diagnostics_.error(use.at, fmt::format("unknown actor \"{}\"{}", use.name,
                                             suggestion(use.name, {known.begin(), known.end()})));
    }
  };
  require_known(actor_uses_, actors_and_instances);
  require_known(instance_uses_, instances);
}

}  // namespace heddle::detail
