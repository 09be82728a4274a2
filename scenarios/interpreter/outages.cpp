#include "interpreter/outages.hpp"

#include <fmt/format.h>

#include <heddle/partition.hpp>
#include <stdexcept>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

using Side = std::vector<std::string>;

Cluster& cluster_of_run() { return faults_of(Execution::current("scenario")).cluster(); }

/// Those that a partition can cut off.
Side names_of_members() {
  Side names;
  for (const NodeState* node : cluster_of_run().members) names.push_back(node->name());
  Cluster& cluster = cluster_of_run();
  for (HostId id = 0; cluster.members.empty() && id < cluster.size(); ++id) {
    if (cluster[id].has_endpoint) names.push_back(cluster[id].name);
  }
  return names;
}

Side side_of(const Value& value) {
  Side side;
  for (const Value& name : value.kind() == Value::Kind::list ? value.list() : Value::List{value}) {
    const std::string text = name.text();
    Cluster& cluster = cluster_of_run();
    const std::optional<HostId> id = cluster.find(text);
    if (!id)
      throw BadValue(fmt::format("there is no node or endpoint \"{}\"{}", text,
                                 suggestion(text, names_of_members())));
    if (const NodeState* node = cluster[*id].node;
        node != nullptr && !node->is_member() && names_of_members().empty())
      throw BadValue(
          fmt::format("a partition cannot cut {} off: the system has no Network or machine", text));
    side.push_back(text);
  }
  return side;
}

void cut(const Side& side, const Side& other, bool both_ways) {
  try {
    both_ways ? partition(side, other) : partition_one_way(side, other);
  } catch (const std::invalid_argument& error) {
    throw BadValue(error.what());
  }
}

}  // namespace

void cut_apart(const Value& sides) {
  if (sides.kind() != Value::Kind::list) {
    Side others = names_of_members();
    std::erase(others, sides.text());
    return cut(side_of(sides), others, true);
  }
  const Value::List& all = sides.list();
  if (all.size() < 2) throw BadValue("a partition needs two sides or more");
  Side earlier = side_of(all.front());
  for (const Value& next : std::span(all).subspan(1)) {
    const Side side = side_of(next);
    cut(earlier, side, true);
    earlier.insert(earlier.end(), side.begin(), side.end());
  }
}

void cut_one_way(const Value& from, const Value& to) {
  const Side senders = side_of(from);
  cut(senders, side_of(to), false);
}

void act_on_node(NodeStep::Kind kind, const std::string& name, Nanos span) {
  Cluster& cluster = cluster_of_run();
  const std::optional<HostId> id = cluster.find(name);
  NodeState* node = id ? cluster[*id].node : nullptr;
  if (node == nullptr) {
    Side nodes;
    for (HostId each = 0; each < cluster.size(); ++each) {
      if (cluster[each].node != nullptr) nodes.push_back(cluster[each].name);
    }
    throw BadValue(fmt::format("there is no node \"{}\"{}", name,
                               nodes.empty() ? "; the system has none" : suggestion(name, nodes)));
  }
  switch (kind) {
    case NodeStep::Kind::crash:
      return node->take_down(Crash::power);
    case NodeStep::Kind::kill:
      return node->take_down(Crash::process);
    case NodeStep::Kind::restart:
      return node->restart();
    case NodeStep::Kind::pause:
      return node->pause(span);
  }
}

}  // namespace heddle::detail
