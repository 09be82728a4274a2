#pragma once

#include "plain/os/socket.hpp"

namespace heddle::detail::plain::os {

/// Which socket has which port or path. Only loopback addresses exist.
class Network {
 public:
  /// Port 0 stands for any that is free.
  long bind_port(Socket& socket, const Address& address);
  long bind_path(Socket& socket, const Address& address);
  /// Frees its port or its abstract name. A path stays until it is unlinked.
  void unbind(const Socket& socket);

  /// Whether another socket has the port of `socket` in a way that rules out `address`.
  [[nodiscard]] bool is_taken(const Socket& socket, const Address& address) const;
  /// The listener or the UDP socket that gets what `from` sends to `to`; null if there is none.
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

 private:
  MultiMap<std::pair<int, std::uint16_t>, Socket*> ports_;  ///< By type and port.
  Map<String, Socket*> paths_;                              ///< Null once the socket is closed.
  std::uint32_t ports_given_ = 0;
  Vector<std::weak_ptr<File>> awaiting_room_;
};

}  // namespace heddle::detail::plain::os
