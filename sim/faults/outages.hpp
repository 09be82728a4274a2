#pragma once

#include <optional>
#include <string_view>

#include "faults/cluster.hpp"
#include "faults/mix.hpp"

namespace heddle::detail {

class FaultInjector;

/// The faults of a cluster: those of its messages, and the partitions, crashes and pauses that
/// last for a time.
class Outages {
 public:
  Outages(Execution& run, FaultInjector& faults, Cluster& cluster)
      : run_(run), faults_(faults), cluster_(cluster) {}

  // For something that `from` is about to send to `to`.

  /// `rule` is null if the fault may not strike.
  void offer_partition(const Fault* rule, HostId from, HostId to);
  bool strikes_message(std::string_view name, HostId from, HostId to);
  /// How late it comes.
  Nanos delay_message(std::string_view name, Nanos usual, HostId from, HostId to);

  /// `actor` is about to wait, or to do input or output. It may be killed.
  void offer_node_faults(const TaskState& actor);

  void end_partition();
  /// Ends all that faults have begun: nodes can reach each other, go on, and start again.
  void end_all();

 private:
  enum class Place : std::uint8_t { far, near, between };

  std::optional<Nanos> offer_episode(std::string_view name, const Fault& rule,
                                     FaultMix::Opportunity kind, bool may_be_instant);
  Place choose_place(bool is_client, bool varies);
  /// One node that is up, or all of them, with the actor's last.
  std::vector<NodeState*> choose_victims(const TaskState& actor, bool may_be_all);
  void offer_crash(const TaskState& actor);
  void offer_pause(const TaskState& actor);

  Execution& run_;
  FaultInjector& faults_;
  Cluster& cluster_;
  Timeline::EventId healing_{};
  std::vector<std::uint64_t> traffic_;  ///< How often each host has sent or been sent to.
};

}  // namespace heddle::detail
