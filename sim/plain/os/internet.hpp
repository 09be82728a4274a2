#pragma once

#include "faults/cluster.hpp"
#include "plain/os/address.hpp"
#include "plain/os/network_faults.hpp"

namespace heddle::detail::plain::os {

class Network;
class TcpSocket;

/// What lies between the machines of one run.
class Internet final : public Cluster::Listener {
 public:
  /// One machine's place on it.
  struct Interface {
    HostId host;
    Address::Host address;
    Network* network = nullptr;  ///< Null while the machine is down.
    bool is_dark = false;        ///< Nothing comes from it, not even a refusal.
  };

  /// For a host that has been given an address. It replaces an earlier one's.
  Interface& connect(HostId host);
  /// Null if no machine has that address.
  [[nodiscard]] const Interface* find(const Address::Host& address) const;
  [[nodiscard]] static bool is_cut(const Interface& from, const Interface& to);

  void on_routes_changed() override;

  NetworkFaults faults;
  List<TcpSocket*> far_sockets;  ///< Those whose other end is on another machine.
  /// Every call is a step on this one object, so no order of calls is taken to be like another.
  Object object{"system", nullptr, UINT64_MAX - 1};

 private:
  List<Interface> interfaces_;
  Map<Address::Host, const Interface*> by_address_;
};

}  // namespace heddle::detail::plain::os
