#include "plain/os/internet.hpp"

#include "faults/injector.hpp"
#include "plain/os/tcp_socket.hpp"

namespace heddle::detail::plain::os {

Internet::Interface& Internet::connect(HostId host) {
  Cluster& cluster = faults_of(this_thread->run).cluster();
  if (interfaces_.empty()) cluster.listeners.push_back(this);
  Interface& interface =
      interfaces_.emplace_back(Interface{host, Address::v4(cluster[host].address)});
  by_address_[interface.address] = &interface;
  return interface;
}

const Internet::Interface* Internet::find(const Address::Host& address) const {
  const auto found = by_address_.find(address);
  return found != by_address_.end() ? found->second : nullptr;
}

bool Internet::is_cut(const Interface& from, const Interface& to) {
  return from.is_dark || to.is_dark ||
         faults_of(this_thread->run).cluster().is_cut(from.host, to.host);
}

void Internet::on_routes_changed() {
  for (TcpSocket* socket : far_sockets) socket->follow_route();
}

}  // namespace heddle::detail::plain::os
