#pragma once

#include <sys/socket.h>

#include <array>

#include "plain/run_memory.hpp"

namespace heddle::detail::plain::os {

/// Where a socket is. An IPv4 host is kept as IPv6 maps it.
struct Address {
  using Host = std::array<std::uint8_t, 16>;

  /// The one that a socket of `family` has before it is bound.
  static Address unbound(int family);
  static Host v4(std::uint32_t number);
  /// Gives 0, or why Linux would refuse it for a socket of `family`.
  long read(int family, const sockaddr* from, socklen_t length);
  /// As a socket of `family` reports it. Does nothing if `to` is null.
  void write(int family, sockaddr* to, socklen_t* length) const;

  [[nodiscard]] bool is_v4() const;
  [[nodiscard]] bool is_wildcard() const;
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_multicast() const;
  /// 127.0.0.1 or ::1, whichever is of its own kind.
  [[nodiscard]] Host loopback() const;
  [[nodiscard]] std::string text(int family) const;

  friend bool operator==(const Address&, const Address&) = default;

  Host host{};
  std::uint16_t port = 0;
  String path{};  ///< Of a Unix socket. An abstract one starts with a zero.
};

}  // namespace heddle::detail::plain::os
