#pragma once

#include "plain/os/internet.hpp"
#include "plain/os/socket.hpp"

namespace heddle::detail::plain::os {

/// Which socket of one machine has which port or path. Only loopback addresses exist, and those of
/// the run's machines.
class Network {
 public:
  explicit Network(Internet& its_internet) : internet(its_internet) {}

  void attach(Internet::Interface& its_interface);
  [[nodiscard]] bool has_address(const Address& address) const;
  /// The other machine that has that address; null if there is none.
  [[nodiscard]] const Internet::Interface* far_end_for(const Address& to) const;
  /// The address that something for `to` comes from, unless its socket is bound to one.
  [[nodiscard]] Address::Host source_for(const Address& to) const;

  /// Port 0 stands for any that is free.
  long bind_port(Socket& socket, const Address& address);
  long bind_path(Socket& socket, const Address& address);
  /// Frees its port or its abstract name. A path stays until it is unlinked.
  void unbind(const Socket& socket);

  /// Whether another socket has the port of `socket` in a way that rules out `address`.
  [[nodiscard]] bool is_taken(const Socket& socket, const Address& address) const;
  /// The listener or the UDP socket that gets what `from` sends to `to`, on any machine; null if
  /// there is none.
  [[nodiscard]] Socket* find_by_port(int type, const Address& from, const Address& to) const;
  /// Sets `found`, or gives the error of connecting to that path.
  long find_by_path(int type, const Address& to, Socket*& found) const;

  /// The files of Unix sockets exist only in the simulation, so that runs cannot meet. `folder` is
  /// a descriptor or `AT_FDCWD`.
  [[nodiscard]] bool has_path(int folder, const char* path) const;
  void unlink(int folder, const char* path);

  /// For a Unix socket whose target is full: notifies it at the next `make_room`.
  void await_room(Socket& socket);
  void make_room();

  Internet& internet;
  const Internet::Interface* interface = nullptr;  ///< Null in a run without machines.

 private:
  [[nodiscard]] Socket* find_here(int type, const Address& from, const Address& to) const;

  MultiMap<std::pair<int, std::uint16_t>, Socket*> ports_;  ///< By type and port.
  Map<String, Socket*> paths_;                              ///< Null once the socket is closed.
  std::uint32_t ports_given_ = 0;
  Vector<std::weak_ptr<File>> awaiting_room_;
};

}  // namespace heddle::detail::plain::os
