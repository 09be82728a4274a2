#include "plain/os/socket.hpp"

#include <fmt/format.h>

#include "plain/os/network.hpp"

namespace heddle::detail::plain::os {

Socket::~Socket() { network.unbind(*this); }

long Socket::read(SystemCall& call, Buffers& into) {
  Message message{into};
  return into.left() == 0 ? 0 : receive(call, message);
}

long Socket::write(SystemCall& call, Buffers& from) {
  Message message{from};
  return send(call, message);
}

std::string Socket::kind() const {
  std::string text = family == AF_UNIX ? "Unix socket" : socket_type == SOCK_STREAM ? "TCP" : "UDP";
  if (is_listening()) text += " listening on";
  if (local.port != 0 || !local.path.empty()) text += ' ' + local.text(family);
  if (remote && (remote->port != 0 || !remote->path.empty())) text += " to " + remote->text(family);
  return text;
}

long Socket::bind(const Address& address) {
  if (family == AF_UNIX) return network.bind_path(*this, address);
  if (!address.is_wildcard() && !network.has_address(address) && !address.is_multicast())
    return -EADDRNOTAVAIL;
  return local.port != 0 ? -EINVAL : network.bind_port(*this, address);
}

long Socket::bind_to_any_port() {
  return local.port != 0 ? 0 : network.bind_port(*this, Address(local));
}

}  // namespace heddle::detail::plain::os
