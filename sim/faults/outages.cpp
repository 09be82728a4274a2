#include "faults/outages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/duration_text.hpp"
#include "faults/injector.hpp"
#include "faults/node_state.hpp"

namespace heddle::detail {
namespace {

std::uint64_t route_of(HostId from, HostId to) { return std::uint64_t{from} << 32 | to; }

bool can_be_struck(const NodeState* node) { return !node->is_down() && !node->is_stopping(); }

}  // namespace

bool Outages::strikes_message(std::string_view name, HostId from, HostId to) {
  const Fault* rule = faults_.rule_for(name);
  if (rule == nullptr) return false;
  const auto draw = [&](FaultMix& mix, FaultId fault) -> std::uint64_t {
    return mix.hits_message(fault, *rule, route_of(from, to), run_.now()) ? 1 : 0;
  };
  if (faults_.offer_from_mix(name, *rule, 1, draw) == 0) return false;
  faults_.note_strike_on_message(name);
  return true;
}

Nanos Outages::delay_message(std::string_view name, Nanos usual, HostId from, HostId to) {
  const Fault* rule = faults_.rule_for(name);
  const Nanos longest = rule != nullptr && rule->up_to ? rule->up_to->count() : usual;
  if (rule == nullptr || longest <= 0) return 0;
  const Nanos unit = unit_for(longest);
  const auto draw = [&](FaultMix& mix, FaultId fault) -> std::uint64_t {
    return static_cast<std::uint64_t>(
        mix.draw_delay(fault, *rule, route_of(from, to), run_.now(), longest) / unit);
  };
  const Nanos length = unit * static_cast<Nanos>(faults_.offer_from_mix(
                                  name, *rule, static_cast<std::uint64_t>(longest / unit), draw));
  if (length == 0) return 0;
  faults_.note_delay(length);
  faults_.note_strike_on_message(name, length);
  return length;
}

std::optional<Nanos> Outages::offer_episode(std::string_view name, const Fault& rule,
                                            FaultMix::Opportunity kind, bool may_be_instant) {
  const Nanos longest = rule.up_to ? rule.up_to->count() : FaultMix::longest_episode;
  const Nanos unit = unit_for(longest);
  const Nanos least = may_be_instant ? 0 : 1;
  if (longest < least) return std::nullopt;
  const auto value_for = [&](Nanos length) {
    return static_cast<std::uint64_t>(std::clamp(length / unit, least, longest / unit) - least) + 1;
  };
  const auto draw = [&](FaultMix& mix, FaultId fault) -> std::uint64_t {
    const std::optional<Nanos> length = mix.draw_episode(fault, rule, kind, run_.now());
    return !length ? 0 : may_be_instant && faults_.draw_below(4) == 0 ? 1 : value_for(*length);
  };
  const std::uint64_t value = faults_.offer_from_mix(name, rule, value_for(longest), draw);
  if (value == 0) return std::nullopt;
  const Nanos length = (static_cast<Nanos>(value - 1) + least) * unit;
  if (!rule.until) return length;
  return std::min(length, rule.until->count() - (run_.now() - run_.rules.start));
}

// The simplest choices leave one node alone, within reach of all clients.
Outages::Place Outages::choose_place(bool is_client, bool varies) {
  constexpr std::array of_client{Place::between, Place::far, Place::near};
  constexpr std::array of_node{Place::far, Place::near, Place::between};
  const std::uint64_t index = faults_.choose_detail(
      is_client ? "partition.client" : "partition.side", varies ? faults_.draw_below(3) : 0, 2);
  return (is_client ? of_client : of_node).at(index);
}

// A sampler mostly cuts off one node, which was enough for most of the failures that Alquraan and
// others studied (OSDI 2018). It prefers the busier end, on which more depends.
void Outages::offer_partition(const Fault* rule, HostId from, HostId to) {
  from = cluster_[from].lies_on;
  to = cluster_[to].lies_on;
  if (rule == nullptr || from == to) return;
  traffic_.resize(cluster_.size());
  ++traffic_[from];
  ++traffic_[to];
  // It is offered even while one lasts, so that the shrinker can drop one and not move the next.
  const std::optional<Nanos> length =
      offer_episode("partition", *rule, FaultMix::Opportunity::seldom, false);
  if (!length) return;

  const auto is_client = [&](HostId id) {
    return cluster_.members.size() > 1 && cluster_[id].node == nullptr;
  };
  const auto seldom = [&] { return faults_.draw_below(4) == 1; };
  const bool prefers_receiver = (traffic_[to] > traffic_[from]) != seldom();
  if (is_client(from) != is_client(to)
          ? is_client(from)
          : faults_.choose_detail("partition.end", prefers_receiver ? 1 : 0, 1) != 0)
    std::swap(from, to);
  const bool varies_nodes = faults_.draw_below(3) == 1;
  const bool varies_clients = seldom();
  Cluster::Group near{from};
  Cluster::Group far;
  for (HostId id = 0; id < cluster_.size(); ++id) {
    const Cluster::Host& host = cluster_[id];
    const bool takes_part =
        host.node != nullptr ? host.node->is_member() : host.has_endpoint || host.address != 0;
    if (id == from || host.lies_on != id || !takes_part) continue;
    const Place place =
        id == to && is_client(to) == is_client(from)
            ? Place::far
            : choose_place(is_client(id), is_client(id) ? varies_clients : varies_nodes);
    if (place != Place::between) (place == Place::near ? near : far).push_back(id);
  }
  if (far.empty()) {
    std::erase(near, to);
    far.push_back(to);
  }
  // Both ways, only outwards, or only inwards.
  const std::uint64_t ways =
      faults_.choose_detail("partition.ways", seldom() ? 1 + faults_.draw_below(2) : 0, 2);
  if (ways == 2) std::swap(near, far);
  if (run_.recording()) {
    faults_.note_strike(fmt::format("partition of {}: nothing gets {} {{{}}} {} {{{}}}",
                                    duration_text(*length), ways == 0 ? "between" : "from",
                                    cluster_.names_of(near), ways == 0 ? "and" : "to",
                                    cluster_.names_of(far)));
  }
  run_.timeline.cancel(healing_);
  cluster_.mend(Cluster::Cause::fault);
  cluster_.cut(near, far, ways == 0, Cluster::Cause::fault);
  healing_ =
      run_.timeline.schedule(saturating_add(run_.now(), *length), [this] { end_partition(); });
}

void Outages::end_partition() {
  run_.timeline.cancel(healing_);
  if (run_.recording() && cluster_.has_cut(Cluster::Cause::fault))
    run_.journal->note_event("the partition heals");
  cluster_.mend(Cluster::Cause::fault);
}

// A sampler mostly takes the node that is at work, since that one is in the middle of something.
std::vector<NodeState*> Outages::choose_victims(const TaskState& actor, bool may_be_all) {
  std::vector<NodeState*> nodes = cluster_.members;
  std::erase_if(nodes, std::not_fn(can_be_struck));
  if (const auto own = std::ranges::find(nodes, NodeState::of(actor)); own != nodes.end())
    std::rotate(own, own + 1, nodes.end());
  const std::uint64_t count = nodes.size() + (may_be_all && nodes.size() > 1 ? 1 : 0);
  const bool prefers_own = nodes.back() == NodeState::of(actor) && faults_.draw_below(2) == 0;
  const std::uint64_t index =
      faults_.choose_detail("outage.node", prefers_own ? 0 : faults_.draw_below(count), count - 1);
  return index == nodes.size() ? nodes : std::vector{nodes[nodes.size() - 1 - index]};
}

void Outages::offer_crash(const TaskState& actor) {
  const Fault* rule = faults_.rule_for("restart");
  const std::optional<Nanos> length =
      rule != nullptr ? offer_episode("restart", *rule, FaultMix::Opportunity::often, true)
                      : std::nullopt;
  if (!length) return;
  std::vector<NodeState*> victims = choose_victims(actor, !rule->at_most);
  const bool keeps_power =
      std::ranges::any_of(victims, &NodeState::is_machine) &&
      faults_.choose_detail("restart.power", faults_.draw_below(3) != 0 ? 1 : 0, 1) == 0;
  const auto crash = [&](NodeState& node) {
    const bool is_killed = keeps_power && node.is_machine();
    if (run_.recording()) {
      faults_.note_strike(fmt::format("restart: {} {}, and is back {}", node.name(),
                                      is_killed           ? "is killed"
                                      : node.is_machine() ? "loses power"
                                                          : "crashes",
                                      *length == 0 ? "at once" : "after " + duration_text(*length)),
                          0, EventRole::crash);
    }
    node.crash(is_killed ? Crash::process : Crash::silent_power, *length);
  };
  // The last may be this task's own, after which no destructor runs.
  NodeState& last = *victims.back();
  victims.pop_back();
  for (NodeState* node : std::exchange(victims, std::vector<NodeState*>())) crash(*node);
  crash(last);
}

void Outages::offer_pause(const TaskState& actor) {
  const Fault* rule = faults_.rule_by_name("pause");
  const std::optional<Nanos> length =
      rule != nullptr ? offer_episode("pause", *rule, FaultMix::Opportunity::often, false)
                      : std::nullopt;
  if (!length) return;
  NodeState& node = *choose_victims(actor, false).front();
  if (run_.recording())
    faults_.note_strike("pause: " + node.name() + " stands still for " + duration_text(*length));
  node.hold(*length, Cluster::Cause::fault);
}

void Outages::offer_node_faults(const TaskState& actor) {
  if (std::ranges::none_of(cluster_.members, can_be_struck)) return;
  offer_pause(actor);
  offer_crash(actor);
}

void Outages::end_all() {
  end_partition();
  for (NodeState* node : cluster_.members) node->end_faults();
}

}  // namespace heddle::detail
