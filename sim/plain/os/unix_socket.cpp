#include "plain/os/unix_socket.hpp"

#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

UnixSocket::~UnixSocket() {
  if (is_listening()) network.make_room();
  UnixSocket* other = unix_peer();
  leave_peer();
  if (other == nullptr) return;
  const bool was_accepted = last_user != nullptr;
  if (!inbox.empty() || !was_accepted) other->error = ECONNRESET;
  other->shut(true, true);
}

Events UnixSocket::readiness() {
  const Events events = ending_events() |
                        (arrived != 0 || !records.empty() || !connections.empty() ? readable : 0) |
                        (state == State::idle ? POLLHUP : 0);
  wants_room |= !has_room();
  return events | (!is_listening() && has_room() ? writable | POLLWRBAND : 0);
}

long UnixSocket::listen(int wanted) {
  if (local.path.empty() || state == State::connected) return -EINVAL;
  set_backlog(wanted);
  state = State::listening;
  network.make_room();
  return 0;
}

void UnixSocket::pair_with(SystemCall& call, UnixSocket& other) {
  small_buffer = NetworkFaults::small_buffer(call);
  join(other);
}

long UnixSocket::connect(SystemCall& call, const Address& address) {
  return call.retry(*this, writable, patience(0, options.send_timeout), [&]() -> long {
    Socket* found = nullptr;
    if (const long refusal = network.find_by_path(socket_type, address, found); refusal != 0)
      return refusal;
    auto& listener = static_cast<UnixSocket&>(*found);
    if (!listener.is_listening() || listener.read_shut) return -ECONNREFUSED;
    if (listener.is_full()) {
      network.await_room(*this);
      return -EAGAIN;
    }
    if (state != State::idle) return is_listening() ? -EINVAL : -EISCONN;
    if (call.machine.faults.refuses(call)) return -ECONNREFUSED;
    auto accepted = make<UnixSocket>(network, socket_type, 0);
    accepted->local = listener.local;
    pair_with(call, *accepted);
    listener.connections.push_back(std::move(accepted));
    listener.release_to_readers();
    listener.notify(readable);
    return 0;
  });
}

void UnixSocket::shut(bool reading, bool writing) {
  read_shut |= reading;
  write_shut |= writing;
  release_to_readers();
  notify(any_event);
}

long UnixSocket::shut_down(SystemCall& /*call*/, bool reading, bool writing) {
  shut(reading, writing);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): what one end reads, the other writes
  if (peer != nullptr) unix_peer()->shut(writing, reading);
  return 0;
}

long UnixSocket::check_sendable(const Message& message) {
  if (socket_type == SOCK_SEQPACKET && error != 0) return take_error();
  if (message.address && socket_type == SOCK_STREAM) return is_connected() ? -EISCONN : -EOPNOTSUPP;
  if (!is_connected()) return -ENOTCONN;
  return write_shut || (peer != nullptr && unix_peer()->read_shut && message.bytes.left() != 0)
             ? -EPIPE
             : 0;
}

long UnixSocket::end_of_input() {
  if (!is_connected()) return -EINVAL;
  if (error != 0) return take_error();
  return read_shut ? 0 : -EAGAIN;
}

void UnixSocket::transmit(SystemCall& /*call*/, std::size_t count) {
  unix_peer()->arrived += count;
  peer->notify(readable);
}

}  // namespace heddle::detail::plain::os
