#include <fmt/format.h>

#include <algorithm>
#include <heddle/partition.hpp>
#include <stdexcept>

#include "faults/injector.hpp"

namespace heddle {
namespace {

using detail::Cluster;
using detail::Execution;

Cluster::Group group_of(const Cluster& cluster, const detail::Names& names) {
  if (names.list.empty()) throw std::invalid_argument("a side of a partition is empty");
  Cluster::Group group;
  for (const std::string& name : names.list) group.push_back(cluster.existing(name));
  return group;
}

void cut_on_request(const detail::Names& side, const detail::Names& other_side, bool both_ways) {
  Execution& run = Execution::current("partition");
  Cluster& cluster = faults_of(run).cluster();
  run.step(cluster.object, detail::Op::set);
  const Cluster::Group from = group_of(cluster, side);
  const Cluster::Group to = group_of(cluster, other_side);
  if (const auto both = std::ranges::find_first_of(from, to); both != from.end())
    throw std::invalid_argument(cluster[*both].name + " is on both sides of a partition");
  if (run.recording()) {
    run.journal->rename_step(fmt::format("partition {{{}}} {} {{{}}}", cluster.names_of(from),
                                         both_ways ? "|" : "->", cluster.names_of(to)));
  }
  cluster.cut(from, to, both_ways, Cluster::Cause::request);
}

}  // namespace

void partition(const detail::Names& side, const detail::Names& other_side) {
  cut_on_request(side, other_side, true);
}

void partition_one_way(const detail::Names& from, const detail::Names& to) {
  cut_on_request(from, to, false);
}

void heal() {
  Execution& run = Execution::current("heal");
  Cluster& cluster = faults_of(run).cluster();
  run.step(cluster.object, detail::Op::reset);
  if (run.recording()) run.journal->rename_step("heal");
  cluster.mend(Cluster::Cause::request);
  faults_of(run).outages().end_partition();
}

}  // namespace heddle
