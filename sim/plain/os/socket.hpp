#pragma once

#include "plain/os/address.hpp"
#include "plain/os/socket_options.hpp"
#include "plain/os/system_call.hpp"

namespace heddle::detail::plain::os {

class Network;

/// What one call sends or receives.
struct Message {
  Buffers& bytes;
  int flags = 0;
  /// The destination of one that is sent, or the source of one that was received.
  std::optional<Address> address{};
  Vector<FileRef> files{};  ///< Descriptors that travel with it.
  bool is_truncated = false;
};

/// What all kinds of socket have in common.
class Socket : public File {
 public:
  Socket(Network& its_network, int its_family, int its_type, int its_flags)
      : File(O_RDWR | its_flags), family(its_family), socket_type(its_type), network(its_network) {}
  ~Socket() override;

  long read(SystemCall& call, Buffers& into) final;
  long write(SystemCall& call, Buffers& from) final;
  [[nodiscard]] mode_t type() const final { return S_IFSOCK; }
  [[nodiscard]] std::string kind() const final;

  virtual long bind(const Address& address);
  virtual long listen(int /*backlog*/) { return -EOPNOTSUPP; }
  virtual long accept(SystemCall& /*call*/, std::shared_ptr<Socket>& /*accepted*/) {
    return -EOPNOTSUPP;
  }
  virtual long connect(SystemCall& call, const Address& address) = 0;
  /// For `connect` with `AF_UNSPEC`.
  virtual long disconnect(SystemCall& call) { call.refuse("with AF_UNSPEC, on a stream"); }
  virtual long shut_down(SystemCall& call, bool reading, bool writing) = 0;
  virtual long send(SystemCall& call, Message& message) = 0;
  virtual long receive(SystemCall& call, Message& message) = 0;
  [[nodiscard]] virtual bool is_connected() const = 0;
  [[nodiscard]] virtual bool is_listening() const { return false; }
  /// For `SIOCOUTQ`.
  [[nodiscard]] virtual long count_unsent() const { return 0; }

  [[nodiscard]] bool is_on(const Network& other) const { return &network == &other; }

  /// The pending error as a result, which is then cleared; 0 if there is none.
  long take_error() { return -std::exchange(error, 0); }

  const int family;
  const int socket_type;
  SocketOptions options{family, socket_type};
  Address local = Address::unbound(family);
  std::optional<Address> remote;

 protected:
  /// For how long a call with these flags may block.
  [[nodiscard]] Nanos patience(int message_flags, Nanos timeout) const {
    return blocks() && (message_flags & MSG_DONTWAIT) == 0 ? timeout : 0;
  }
  /// The events that follow from an error and from being shut down.
  [[nodiscard]] Events ending_events() const {
    return (error != 0 ? POLLERR : 0) | (read_shut ? readable | POLLRDHUP : 0) |
           (read_shut && write_shut ? POLLHUP : 0);
  }
  /// Gives an Internet socket that has no port one.
  long bind_to_any_port();

  Network& network;
  int error = 0;
  bool read_shut = false;
  bool write_shut = false;
};

}  // namespace heddle::detail::plain::os
