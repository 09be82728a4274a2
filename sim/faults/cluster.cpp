#include "faults/cluster.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "faults/node_state.hpp"

namespace heddle::detail {

std::optional<HostId> Cluster::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found != names_.end() ? std::optional(found->second) : std::nullopt;
}

HostId Cluster::existing(std::string_view name) const {
  if (const std::optional<HostId> id = find(name)) return *id;
  Group all;
  for (const auto& [known, id] : names_) all.push_back(id);
  throw std::invalid_argument(fmt::format("there is no node or endpoint \"{}\"{}", name,
                                          all.empty() ? "" : ", only " + names_of(all)));
}

std::string Cluster::names_of(const Group& group) const {
  std::vector<std::string_view> names;
  for (const HostId id : group) names.emplace_back(hosts_[id].name);
  return fmt::format("{}", fmt::join(names, ", "));
}

HostId Cluster::add_host(std::string_view name) {
  const HostId id = size();
  names_[hosts_.emplace_back(Host{std::string(name), id}).name] = id;
  return id;
}

HostId Cluster::add_node(std::string_view name, NodeState& node) {
  const std::optional<HostId> known = find(name);
  const bool is_vacant = known && hosts_[*known].node == nullptr && known != main_host_;
  const HostId id = is_vacant ? *known : add_host(name);
  hosts_[id].node = &node;
  hosts_[id].lies_on = id;
  return id;
}

HostId Cluster::add_endpoint(std::string_view name) {
  const std::optional<HostId> known = find(name);
  const HostId id = known ? *known : add_host(name);
  hosts_[id].has_endpoint = true;
  if (NodeState* node = hosts_[id].node) node->join_cluster();
  return id;
}

HostId Cluster::main_host() {
  constexpr std::uint32_t main_address = 0x0aff'fffe;
  if (main_host_) return *main_host_;
  const std::optional<HostId> namesake = find("main");
  const HostId id = main_host_.emplace(add_host("main"));
  if (namesake) names_["main"] = *namesake;
  hosts_[id].address = main_address;
  return id;
}

void Cluster::give_address(HostId id, const std::string& address) {
  constexpr std::uint32_t first_address = 0x0a00'0001;
  const auto holder_of = [&](std::uint32_t number) {
    return std::ranges::find(hosts_, number, &Host::address);
  };
  Host& host = hosts_[id];
  if (address.empty()) {
    for (std::uint32_t next = first_address; host.address == 0; ++next) {
      if (holder_of(next) == hosts_.end()) host.address = next;
    }
    return;
  }
  in_addr parsed{};
  const std::uint32_t number =
      inet_pton(AF_INET, address.c_str(), &parsed) == 1 ? ntohl(parsed.s_addr) : 0;
  if (number >> 24 == 0 || number >> 24 == IN_LOOPBACKNET || number >> 24 >= 224)
    throw std::invalid_argument(fmt::format(
        "node {}: \"{}\" is no IPv4 address of a machine, such as 10.0.0.1", host.name, address));
  if (const auto holder = holder_of(number); holder != hosts_.end() && &*holder != &host) {
    if (holder->node != nullptr || holder->lies_on == main_host_)
      throw std::invalid_argument(
          fmt::format("node {}: {} is the address of {}", host.name, address, holder->name));
    holder->address = 0;
  }
  host.address = number;
}

std::string Cluster::address_text(HostId id) const {
  const std::uint32_t number = hosts_[id].address;
  if (number == 0) return "";
  return fmt::format("{}.{}.{}.{}", number >> 24, number >> 16 & 255, number >> 8 & 255,
                     number & 255);
}

void Cluster::note_use(HostId endpoint) {
  Host& host = hosts_[endpoint];
  if (host.node != nullptr || host.lies_on != endpoint) return;
  if (NodeState* node = NodeState::of(run_.task())) {
    run_.touch_everything();
    host.lies_on = node->host();
    node->join_cluster();
  }
}

bool Cluster::is_down(HostId id) const {
  const NodeState* node = hosts_[hosts_[id].lies_on].node;
  return node != nullptr && node->is_down();
}

bool Cluster::is_among(HostId id, const std::vector<bool>& group) const {
  const auto has = [&](HostId each) { return each < group.size() && group[each]; };
  return has(id) || has(hosts_[id].lies_on);
}

bool Cluster::is_cut(HostId from, HostId to, std::optional<Cause> cause) const {
  return std::ranges::any_of(cuts_, [&](const Cut& cut) {
    return cut.cause == cause.value_or(cut.cause) && is_among(from, cut.from) &&
           is_among(to, cut.to);
  });
}

void Cluster::cut(const Group& from, const Group& to, bool both_ways, Cause cause) {
  Cut forth{std::vector<bool>(size()), std::vector<bool>(size()), cause};
  for (const HostId id : from) forth.from[id] = true;
  for (const HostId id : to) forth.to[id] = true;
  if (both_ways) cuts_.push_back({forth.to, forth.from, cause});
  cuts_.push_back(std::move(forth));
  announce_routes();
}

bool Cluster::has_cut(Cause cause) const {
  return std::ranges::find(cuts_, cause, &Cut::cause) != cuts_.end();
}

void Cluster::mend(Cause cause) {
  if (std::erase_if(cuts_, [&](const Cut& cut) { return cut.cause == cause; }) != 0)
    announce_routes();
}

void Cluster::announce_routes() {
  run_.touch_everything();
  for (Listener* listener : listeners) listener->on_routes_changed();
}

void Cluster::announce_crash(HostId node) {
  for (Listener* listener : listeners) listener->on_crash(node);
}

}  // namespace heddle::detail
