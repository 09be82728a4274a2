#include "language/plain_scenario.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "language/scenario_file.hpp"
#include "reader/yaml_text.hpp"
#include "values/spelling.hpp"
#include "values/table_number.hpp"

namespace heddle::detail {
namespace {

std::string with_plain_dollars(const std::string& text) {
  return boost::replace_all_copy(text, "$", "$$");
}

/// The node's positions mean nothing.
Node node_of(const std::string& yaml) {
  Diagnostics unused;
  return read_yaml({"", yaml}, unused).value_or(Node{});
}

Node map_of(const std::string& key, Node value) {
  return {.kind = Node::Kind::map, .entries = {{{.text = key}, std::move(value)}}};
}

void erase_key(Node& map, std::string_view key) {
  std::erase_if(map.entries,
                [&](const Node::Entry& entry) { return folded(entry.key.text) == folded(key); });
}

/// Adds the key if it is missing.
Node& value_under(Node& map, const std::string& key) {
  map.kind = Node::Kind::map;
  for (Node::Entry& entry : map.entries) {
    if (folded(entry.key.text) == folded(key)) return entry.value;
  }
  return map.entries.emplace_back(Node::Entry{{.text = key}, {}}).value;
}

/// Leaves nothing that depends on a merge key or on how a table spells its numbers.
void make_self_contained(Node& node) {
  try {
    if (node.separator != '\0') node.text = with_plain_number(node.text, node.separator);
  } catch (const BadValue&) {
    // It is text, or the scenario would not have compiled.
  }
  const std::vector<Node::Entry> all = node.entries;
  std::erase_if(node.entries, [&](const Node::Entry& entry) {
    return entry.merged && std::ranges::any_of(all, [&](const Node::Entry& other) {
             return !other.merged && folded(other.key.text) == folded(entry.key.text);
           });
  });
  for (Node& item : node.items) make_self_contained(item);
  for (Node::Entry& entry : node.entries) make_self_contained(entry.value);
}

template <class Test>
std::size_t count_scalars(const Node& node, const Test& test) {
  std::size_t count = node.is_scalar() && test(node.text) ? 1 : 0;
  for (const Node& item : node.items) count += count_scalars(item, test);
  for (const Node::Entry& entry : node.entries)
    count += count_scalars(entry.key, test) + count_scalars(entry.value, test);
  return count;
}

class Reteller {
 public:
  Reteller(const Scenario& scenario, std::span<const ExploredStep> steps)
      : scenario_(scenario), steps_(steps) {}

  /// Replaces each `explore` with what `actors` did there. No actors means all.
  void replace_explores(Node& node, std::span<const std::string> actors) const {
    const Node& word = node.entries.size() == 1 ? node.entries[0].key : node;
    if (const auto place = place_of(word)) {
      node = attempts_at(*place, actors);
      return;
    }
    for (Node& item : node.items) replace_explores(item, actors);
    for (Node::Entry& entry : node.entries) replace_explores(entry.value, actors);
  }

  /// An actor with a count becomes one actor for each instance, and those left idle go.
  Node actors_of(const Node& root, const Node& written) const {
    Node actors{.kind = Node::Kind::map};
    for (std::size_t index = 0; index < scenario_.actors.size(); ++index) {
      const Actor& actor = scenario_.actors[index];
      Node::Entry entry = written.entries.at(index);
      const auto is_name = [&](const std::string& text) { return text == actor.name; };
      const auto is_instance = [&](const std::string& text) {
        return text.starts_with(actor.name + '.');
      };
      // `cancel` may name all the instances at once.
      if (count_scalars(root, is_name) > 1) {
        replace_explores(entry.value, actor.instances);
        actors.entries.push_back(std::move(entry));
        continue;
      }
      erase_key(entry.value, "count");
      if (entry.value.sole_key() == "steps") entry.value = Node(entry.value.entries[0].value);
      for (const std::string& instance : actor.instances) {
        Node body = entry.value;
        replace_explores(body, {&instance, 1});
        std::erase_if(body.items, is_idle);
        if (body.is_list() && body.items.empty() && count_scalars(root, is_instance) == 0) continue;
        actors.entries.push_back({{.text = with_plain_dollars(instance)}, std::move(body)});
      }
    }
    return actors;
  }

 private:
  static bool is_idle(const Node& step) {
    return step.sole_key() == "attempt" && step.entries[0].value.items.empty();
  }

  [[nodiscard]] std::optional<std::size_t> place_of(const Node& word) const {
    if (!word.is_scalar() || word.at.source == nullptr || folded(word.text) != "explore")
      return std::nullopt;
    const auto found = std::ranges::find(
        scenario_.points,
        Point{Point::Kind::step, word.at.source->name, word.at.line, word.at.column, "explore"});
    if (found == scenario_.points.end()) return std::nullopt;
    return found - scenario_.points.begin();
  }

  /// Where the step was taken several times, the search finds the order again.
  [[nodiscard]] Node attempts_at(std::size_t place, std::span<const std::string> actors) const {
    std::map<std::uint32_t, std::vector<Node>> visits;
    for (const ExploredStep& step : steps_) {
      if (step.place == place && (actors.empty() || std::ranges::count(actors, step.actor) != 0))
        visits[step.visit].push_back(node_of(step.text));
    }
    Node attempts{.kind = Node::Kind::list};
    for (auto& [visit, steps] : visits)
      attempts.items.push_back(
          map_of("attempt", {.kind = Node::Kind::list, .items = std::move(steps)}));
    if (visits.empty()) return map_of("attempt", attempts);
    if (visits.size() == 1 && actors.size() == 1) return attempts.items[0];
    attempts.items.push_back(map_of("attempt", {.kind = Node::Kind::list}));
    return map_of("one_of", std::move(attempts));
  }

  const Scenario& scenario_;
  std::span<const ExploredStep> steps_;
};

}  // namespace

std::string call_step_text(const OperationSpec& operation, const std::vector<Value>& arguments) {
  Value::Map named;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].kind() != Value::Kind::null || !operation.arguments[index].type.optional)
      named.emplace_back(operation.arguments[index].name, arguments[index]);
  }
  return yaml_scalar(operation.name) +
         (named.empty() ? "" : ": " + with_plain_dollars(yaml_value(named)));
}

std::string sleep_step_text(Clock::duration span) { return "sleep: " + Value(span).text(); }

std::string plain_scenario(const Scenario& scenario, std::span<const ExploredStep> steps) {
  if (steps.empty()) return "";
  Diagnostics known;
  const ScenarioFile file(scenario.origin, no_file, known);
  Node root = file.document(0);
  make_self_contained(root);
  for (const char* key : {"name", "include", "part", "skip", "known_bug", "expect_failure"})
    erase_key(root, key);
  for (const auto& [key, text] : scenario.origin.with)
    value_under(value_under(root, "with"), key) = node_of(text);

  std::erase_if(root.entries, [](const Node::Entry& entry) { return entry.value.is_blank(); });

  const Reteller reteller(scenario, steps);
  Node actors = reteller.actors_of(root, value_under(root, "actors"));
  if (actors.entries.empty()) actors = node_of("idle: [settle]");
  value_under(root, "actors") = std::move(actors);
  for (Node::Entry& entry : root.entries) {
    const std::string key = folded(entry.key.text);
    reteller.replace_explores(entry.value, {&key, key == "define" ? 0U : 1U});
  }
  return "name: " + yaml_scalar(with_plain_dollars(scenario.origin.name) + " (as explored)") +
         '\n' + yaml_document(root);
}

}  // namespace heddle::detail
