#pragma once

#include "plain/os/stream_socket.hpp"

namespace heddle::detail::plain::os {

/// A Unix socket of type `SOCK_STREAM` or `SOCK_SEQPACKET`. What it sends arrives at once.
class UnixSocket final : public StreamSocket {
 public:
  UnixSocket(Network& its_network, int its_type, int its_flags)
      : StreamSocket(its_network, AF_UNIX, its_type, its_flags) {}
  ~UnixSocket() override;

  Events readiness() override;
  long listen(int wanted) override;
  long connect(SystemCall& call, const Address& address) override;
  long disconnect(SystemCall& /*call*/) override { return -EINVAL; }
  long shut_down(SystemCall& call, bool reading, bool writing) override;
  [[nodiscard]] bool is_connected() const override { return state == State::connected; }
  [[nodiscard]] long count_unsent() const override { return static_cast<long>(unread_by_peer()); }

  void pair_with(SystemCall& call, UnixSocket& other);

 private:
  long check_sendable(const Message& message) override;
  long end_of_input() override;
  void transmit(SystemCall& call, std::size_t count) override;
  [[nodiscard]] bool has_room() const override { return unread_by_peer() <= capacity() / 4; }

  [[nodiscard]] UnixSocket* unix_peer() const { return static_cast<UnixSocket*>(peer); }
  void shut(bool reading, bool writing);
};

}  // namespace heddle::detail::plain::os
