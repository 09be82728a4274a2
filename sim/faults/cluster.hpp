#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/execution.hpp"
#include "kernel/virtual_machine.hpp"

namespace heddle::detail {

class NodeState;

/// The nodes and the endpoints of one run, and which of them can reach which. A node and an
/// endpoint that have the same name are one host.
class Cluster {
 public:
  struct Host {
    std::string name;
    HostId lies_on;  ///< For an endpoint that a node of another name uses, that. Else itself.
    NodeState* node = nullptr;
    bool has_endpoint = false;
    std::uint32_t address = 0;  ///< IPv4, if it has sockets.
  };

  /// Carries messages between hosts.
  class Listener {
   public:
    virtual void on_routes_changed() = 0;
    virtual void on_crash(HostId /*node*/) {}

   protected:
    ~Listener() = default;
  };

  enum class Cause : std::uint8_t { request, fault };
  using Group = std::vector<HostId>;

  explicit Cluster(Execution& run) : run_(run) {}

  [[nodiscard]] Host& operator[](HostId id) { return hosts_[id]; }
  [[nodiscard]] HostId size() const { return static_cast<HostId>(hosts_.size()); }
  [[nodiscard]] std::optional<HostId> find(std::string_view name) const;
  /// Throws `std::invalid_argument` if there is none.
  [[nodiscard]] HostId existing(std::string_view name) const;
  /// "a, b"
  [[nodiscard]] std::string names_of(const Group& group) const;

  HostId add_node(std::string_view name, NodeState& node);
  HostId add_endpoint(std::string_view name);
  /// The host of the threads that are on no machine. It is made when it is first asked for.
  HostId main_host();
  /// `address` is empty for any. Throws `std::invalid_argument` if it cannot be had.
  void give_address(HostId id, const std::string& address);
  [[nodiscard]] std::string address_text(HostId id) const;
  /// The current task uses that endpoint, which thereby comes to lie on the task's node.
  void note_use(HostId endpoint);

  [[nodiscard]] bool is_down(HostId id) const;
  /// By a cut of that cause, or by default of any.
  [[nodiscard]] bool is_cut(HostId from, HostId to, std::optional<Cause> cause = {}) const;
  /// Nothing gets from any of `from` to any of `to`, and if `both_ways`, nothing back.
  void cut(const Group& from, const Group& to, bool both_ways, Cause cause);
  [[nodiscard]] bool has_cut(Cause cause) const;
  void mend(Cause cause);
  void announce_crash(HostId node);

  /// The nodes that are machines or have an endpoint, and so suffer the faults of a cluster.
  std::vector<NodeState*> members;
  std::vector<Listener*> listeners;
  Object object{"cluster", nullptr, UINT64_MAX - 2};

 private:
  struct Cut {
    std::vector<bool> from;
    std::vector<bool> to;
    Cause cause;
  };

  HostId add_host(std::string_view name);
  [[nodiscard]] bool is_among(HostId id, const std::vector<bool>& group) const;
  void announce_routes();

  Execution& run_;
  std::deque<Host> hosts_;
  std::map<std::string_view, HostId> names_;
  std::optional<HostId> main_host_;
  std::vector<Cut> cuts_;
};

}  // namespace heddle::detail
