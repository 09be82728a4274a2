#include "plain/os/datagram_socket.hpp"

#include <netinet/in.h>

#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

// Linux counts its own records too, which take more than this.
bool DatagramSocket::is_full() const {
  constexpr std::size_t record_size = 512;
  return bytes_held_ + inbox_.size() * record_size >=
         static_cast<std::size_t>(options.number(SOL_SOCKET, SO_RCVBUF));
}

void DatagramSocket::deliver(Message& message, const Address& from, Nanos time) {
  Datagram& datagram =
      inbox_.emplace_back(Datagram{from,
                                   {},
                                   std::move(message.files),
                                   inbox_.empty() ? time : std::max(time, inbox_.back().time)});
  message.bytes.take(message.bytes.left(), datagram.bytes);
  admit(datagram);
}

void DatagramSocket::deliver_from_afar(const Vector<char>& bytes, const Address& from, Nanos time) {
  admit(*inbox_.insert(std::ranges::upper_bound(inbox_, time, {}, &Datagram::time),
                       {from, bytes, {}, time}));
}

void DatagramSocket::admit(const Datagram& datagram) {
  bytes_held_ += datagram.bytes.size();
  release_to_readers();
  if (datagram.time <= this_thread->run.now()) return notify(readable);
  timer_.set(std::min(timer_.time(), datagram.time));
}

void DatagramSocket::announce_arrivals() {
  const auto next = std::ranges::find_if(
      inbox_, [](const Datagram& each) { return each.time > this_thread->run.now(); });
  if (next != inbox_.end()) timer_.set(next->time);
  notify(readable);
}

bool DatagramSocket::drop_inbox() {
  bytes_held_ = 0;
  network.make_room();
  return !std::exchange(inbox_, {}).empty();
}

long DatagramSocket::receive(SystemCall& call, Message& message) {
  const Nanos timeout = patience(message.flags, options.receive_timeout);
  return call.retry(*this, readable, timeout, [&]() -> long {
    if (error != 0) return take_error();
    if (!has_arrival()) return read_shut && timeout != 0 ? 0 : -EAGAIN;
    call.self.acquire(order);
    const Datagram& datagram = inbox_.front();
    const std::size_t size = datagram.bytes.size();
    const std::size_t count = message.bytes.fill({datagram.bytes.data(), size});
    message.is_truncated = count < size;
    message.files = datagram.files;
    if (family != AF_UNIX || !datagram.from.path.empty()) message.address = datagram.from;
    if ((message.flags & MSG_PEEK) == 0) {
      call.mark_receipt(datagram.sent_in);
      bytes_held_ -= size;
      inbox_.pop_front();
      call.run.scheduler.set_effect(Effect::progress);
      network.make_room();
    }
    return static_cast<long>((message.flags & MSG_TRUNC) != 0 ? size : count);
  });
}

long DatagramSocket::shut_down(SystemCall& /*call*/, bool reading, bool writing) {
  read_shut |= reading;
  write_shut |= writing;
  release_to_readers();
  notify(any_event);
  return family == AF_UNIX || remote ? 0 : -ENOTCONN;
}

long UdpSocket::connect(SystemCall& /*call*/, const Address& address) {
  if (const long refusal = bind_to_any_port(); refusal != 0) return refusal;
  Address to = address;
  if (to.is_wildcard()) to.host = to.loopback();
  if (network.far_end_for(to) != nullptr && local.is_loopback()) return -EINVAL;
  if (local.is_wildcard()) local.host = network.source_for(to);
  remote = to;
  return 0;
}

long UdpSocket::disconnect(SystemCall& /*call*/) {
  remote.reset();
  return 0;
}

long UdpSocket::send(SystemCall& call, Message& message) {
  const std::size_t size = message.bytes.left();
  if (const long refusal = bind_to_any_port(); refusal != 0) return refusal;
  if (!message.address && !remote) return -EDESTADDRREQ;
  Address to = message.address ? *message.address : remote.value();
  if (to.port == 0) return -EINVAL;
  if (to.is_multicast()) call.refuse("to a multicast or broadcast address");
  if (size > (to.is_v4() ? 65507U : 65527U)) return -EMSGSIZE;
  if (error != 0) return take_error();
  if (write_shut) return -EPIPE;
  if (to.is_wildcard()) to.host = to.loopback();
  Address from = local;
  if (from.is_wildcard()) from.host = network.source_for(to);

  call.mark_send();
  auto* target = static_cast<UdpSocket*>(network.find_by_port(SOCK_DGRAM, from, to));
  bool is_refused = target == nullptr;
  if (network.far_end_for(to) != nullptr) {
    if (from.is_loopback()) return -EINVAL;
    is_refused = send_afar(call, message, from, to);
  } else if (target != nullptr && !target->is_full() && NetworkFaults::partition(call) == 0) {
    target->deliver(message, from, saturating_add(call.run.now(), call.machine.faults.delay(call)));
  } else {
    message.bytes.skip(size);
  }
  if (is_refused && remote == to) {
    error = ECONNREFUSED;
    notify(POLLERR);
  }
  return static_cast<long>(size);
}

bool UdpSocket::send_afar(SystemCall& call, Message& message, const Address& from,
                          const Address& to) {
  const Internet::Interface& here = *network.interface;
  const Internet::Interface& there = *network.far_end_for(to);
  Vector<char> bytes;
  message.bytes.take(message.bytes.left(), bytes);
  auto* target = static_cast<UdpSocket*>(network.find_by_port(SOCK_DGRAM, from, to));
  for (int copies = NetworkFaults::copies_between(call, here.host, there.host); copies > 0;
       --copies) {
    const Nanos delay = NetworkFaults::delay_between(call, here.host, there.host);
    if (Internet::is_cut(here, there)) return false;
    if (target == nullptr) return !Internet::is_cut(there, here);
    if (!target->is_full())
      target->deliver_from_afar(bytes, from, saturating_add(call.run.now(), delay));
  }
  return false;
}

UnixDatagramSocket::~UnixDatagramSocket() { network.make_room(); }

Events UnixDatagramSocket::readiness() {
  if (peer() == nullptr || !peer()->is_full()) return input_events() | writable | POLLWRBAND;
  network.await_room(*this);
  return input_events();
}

long UnixDatagramSocket::find_target(const Address& address, UnixDatagramSocket*& target) const {
  Socket* found = nullptr;
  const long refusal = network.find_by_path(SOCK_DGRAM, address, found);
  target = refusal == 0 ? static_cast<UnixDatagramSocket*>(found) : nullptr;
  return refusal;
}

void UnixDatagramSocket::connect_to(UnixDatagramSocket& other) {
  if (peer() != &other) leave_peer();
  peer_ = other.weak_from_this();
  remote = other.local;
}

long UnixDatagramSocket::connect(SystemCall& /*call*/, const Address& address) {
  UnixDatagramSocket* target = nullptr;
  if (const long refusal = find_target(address, target); refusal != 0) return refusal;
  if (target->remote && target->peer() != this) return -EPERM;
  connect_to(*target);
  return 0;
}

long UnixDatagramSocket::disconnect(SystemCall& /*call*/) {
  leave_peer();
  return 0;
}

void UnixDatagramSocket::leave_peer() {
  UnixDatagramSocket* other = peer();
  if (remote && drop_inbox() && other != nullptr && other->peer() == this) {
    other->error = ECONNRESET;
    other->notify(POLLERR);
  }
  remote.reset();
  peer_.reset();
}

long UnixDatagramSocket::send(SystemCall& call, Message& message) {
  const std::size_t size = message.bytes.left();
  if (size > static_cast<std::size_t>(options.number(SOL_SOCKET, SO_SNDBUF))) return -EMSGSIZE;
  return call.retry(*this, writable, patience(message.flags, options.send_timeout), [&]() -> long {
    if (error != 0) return take_error();
    if (write_shut) return -EPIPE;
    if (!message.address && !remote) return -ENOTCONN;
    UnixDatagramSocket* target = peer();
    if (message.address) {
      if (const long refusal = find_target(*message.address, target); refusal != 0) return refusal;
    } else if (target == nullptr) {
      leave_peer();
      return -ECONNREFUSED;
    }
    if (target->remote && target->peer() != this) return -EPERM;
    if (target->read_shut) return -EPIPE;
    if (target->is_full()) {
      network.await_room(*this);
      return -EAGAIN;
    }
    call.mark_send();
    target->deliver(message, local, call.run.now());
    return static_cast<long>(size);
  });
}

}  // namespace heddle::detail::plain::os
