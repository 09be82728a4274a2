#include "plain/os/stream_socket.hpp"

#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

// A fault cannot make a buffer smaller than the program has asked for.
std::size_t StreamSocket::capacity() const {
  const bool is_tcp = family != AF_UNIX && peer != nullptr;
  const auto own = static_cast<std::size_t>(options.number(SOL_SOCKET, SO_SNDBUF));
  const auto theirs =
      static_cast<std::size_t>(is_tcp ? peer->options.number(SOL_SOCKET, SO_RCVBUF) : 0);
  if (small_buffer == 0) return own + theirs;
  return std::max(small_buffer, (options.is_set(SO_SNDBUF) ? own : 0) +
                                    (is_tcp && peer->options.is_set(SO_RCVBUF) ? theirs : 0));
}

std::size_t StreamSocket::low_water() const {
  if (!options.is_set(SO_RCVLOWAT)) return 1;
  return static_cast<std::size_t>(std::max(options.number(SOL_SOCKET, SO_RCVLOWAT), 1));
}

void StreamSocket::set_backlog(int wanted) {
  constexpr unsigned most = 4096;
  backlog = std::min(static_cast<unsigned>(wanted), most);
}

void StreamSocket::join(StreamSocket& other) {
  peer = &other;
  other.peer = this;
  state = other.state = State::connected;
  remote = other.local;
  other.remote = local;
  other.small_buffer = small_buffer;
}

void StreamSocket::leave_peer() {
  if (peer != nullptr) std::exchange(peer, nullptr)->peer = nullptr;
}

long StreamSocket::accept(SystemCall& call, std::shared_ptr<Socket>& accepted) {
  return call.retry(*this, readable, patience(0, options.receive_timeout), [&]() -> long {
    if (!is_listening()) return -EINVAL;
    if (connections.empty()) return read_shut && blocks() ? -EINVAL : -EAGAIN;
    accepted = std::move(connections.front());
    connections.pop_front();
    call.self.acquire(order);
    network.make_room();
    return 0;
  });
}

// To cut a read says that the rest has yet to arrive, which cannot be once the end has.
std::size_t StreamSocket::count_visible(SystemCall& call, std::size_t count) {
  if (read_shut || socket_type == SOCK_SEQPACKET) return count;
  const std::size_t visible = NetworkFaults::cut_read(call, count, std::max(promised, low_water()));
  if (visible < count) notify(readable);
  return visible;
}

long StreamSocket::count_unread(SystemCall& call) {
  if (is_listening()) return -EINVAL;
  promised = count_visible(call, arrived);
  return static_cast<long>(promised);
}

long StreamSocket::send(SystemCall& call, Message& message) {
  const Nanos timeout = patience(message.flags, options.send_timeout);
  if (socket_type == SOCK_SEQPACKET &&
      message.bytes.left() > static_cast<std::size_t>(options.number(SOL_SOCKET, SO_SNDBUF)))
    return -EMSGSIZE;
  offer_reset(call);
  const long result =
      call.retry(*this, writable, timeout, [&] { return send_some(call, message, timeout != 0); });
  if (message.bytes.done() != 0) return static_cast<long>(message.bytes.done());
  if (result == -EPIPE && (message.flags & MSG_NOSIGNAL) == 0 && socket_type == SOCK_STREAM)
    call.machine.signals.send({SIGPIPE}, &call.self);
  return result;
}

long StreamSocket::send_some(SystemCall& call, Message& message, bool may_block) {
  Buffers& bytes = message.bytes;
  // An error waits for the next call if this one has bytes to report.
  if (bytes.done() != 0 && (error != 0 || write_shut)) return 0;
  if (const long refusal = check_sendable(message); refusal != 0) return refusal;
  const bool is_record = socket_type == SOCK_SEQPACKET;
  if (bytes.left() == 0 && !is_record) return 0;
  const std::size_t room = capacity() - std::min(capacity(), unread_by_peer());
  if (room == 0) {
    wants_room = true;
    return -EAGAIN;
  }
  std::size_t count = is_record ? bytes.left() : std::min(room, bytes.left());
  if (!may_block && !is_record) {
    // Code that wakes a thread through a Unix socket may take EAGAIN to mean that a byte is there.
    const bool may_stall = !has_just_stalled_ && (family != AF_UNIX || unread_by_peer() != 0);
    const std::size_t fitting =
        std::exchange(count, NetworkFaults::cut_write(call, count, may_stall));
    has_just_stalled_ = count == 0;
    if (count < fitting) notify(writable);
    if (count == 0) return -EAGAIN;
  }
  if (peer != nullptr) {
    const std::uint64_t begin = peer->consumed_ + peer->inbox.size();
    if (is_record || !message.files.empty())
      peer->records.push_back({begin, begin + count, std::move(message.files)});
    if (const std::uint64_t step = call.mark_send()) peer->sends_.push_back({begin + count, step});
    peer->inbox.push(bytes, count);
    peer->release_to_readers();
  } else {
    bytes.skip(count);
  }
  transmit(call, count);
  wants_room |= bytes.left() != 0;
  return bytes.left() == 0 || !may_block ? 0 : -EAGAIN;
}

long StreamSocket::receive(SystemCall& call, Message& message) {
  const Nanos timeout = patience(message.flags, options.receive_timeout);
  const std::size_t enough = timeout == 0                         ? 0
                             : (message.flags & MSG_WAITALL) != 0 ? SIZE_MAX
                                                                  : low_water();
  offer_reset(call);
  const long result = call.retry(*this, readable, timeout, [&] {
    return socket_type == SOCK_SEQPACKET ? receive_record(call, message)
                                         : receive_some(call, message, enough);
  });
  if (family == AF_UNIX && remote && !remote->path.empty()) message.address = remote;
  return std::max(result,
                  message.bytes.done() != 0 ? static_cast<long>(message.bytes.done()) : result);
}

long StreamSocket::receive_some(SystemCall& call, Message& message, std::size_t enough) {
  Buffers& bytes = message.bytes;
  const bool peeks = (message.flags & MSG_PEEK) != 0;
  const std::size_t offset = peeks ? bytes.done() : 0;
  if (arrived <= offset) {
    if (bytes.done() != 0) return read_shut || error != 0 ? 0 : -EAGAIN;
    const long result = end_of_input();
    if (result != -EAGAIN) call.self.acquire(order);
    return result;
  }
  call.self.acquire(order);
  std::size_t count = std::min(arrived - offset, bytes.left());
  // A read ends with the bytes that carry descriptors.
  if (!records.empty())
    count = std::min<std::size_t>(count, records.front().end - consumed_ - offset);
  if (enough != SIZE_MAX) count = count_visible(call, count);
  if ((message.flags & MSG_TRUNC) != 0 && family != AF_UNIX) {
    bytes.skip(count);
  } else {
    bytes.fill(inbox.view().substr(offset, count));
  }
  const bool has_files = !records.empty() && records.front().begin < consumed_ + offset + count;
  if (has_files) message.files = records.front().files;
  if (peeks) {
    promised = std::max(promised, offset + count);
  } else {
    if (has_files) records.pop_front();
    mark_receipts(call, count);
    consume(count);
  }
  return bytes.done() < enough && bytes.left() != 0 && !has_files && !read_shut ? -EAGAIN : 0;
}

long StreamSocket::receive_record(SystemCall& call, Message& message) {
  if (state != State::connected) return -ENOTCONN;
  if (error != 0) return take_error();
  if (records.empty()) return end_of_input();
  call.self.acquire(order);
  const std::size_t size = records.front().end - consumed_;
  message.is_truncated = message.bytes.fill(inbox.view().substr(0, size)) < size;
  message.files = records.front().files;
  if ((message.flags & MSG_PEEK) == 0) {
    records.pop_front();
    mark_receipts(call, size);
    consume(size);
  }
  return (message.flags & MSG_TRUNC) != 0 ? static_cast<long>(size) : 0;
}

void StreamSocket::mark_receipts(SystemCall& call, std::size_t count) {
  for (std::uint64_t reached = consumed_; !sends_.empty() && reached < consumed_ + count;) {
    call.mark_receipt(sends_.front().step);
    reached = sends_.front().end;
    if (reached <= consumed_ + count) sends_.pop_front();
  }
}

void StreamSocket::consume(std::size_t count) {
  inbox.pop(count);
  arrived -= count;
  promised -= std::min(promised, count);
  consumed_ += count;
  this_thread->run.scheduler.set_effect(Effect::progress);
  if (peer == nullptr || !peer->has_room()) return;
  if (peer->wants_room) peer->release_to_readers();
  // TCP says so only to a writer that has run out of room.
  if (std::exchange(peer->wants_room, false) || (family == AF_UNIX && inbox.empty()))
    peer->notify(writable);
}

}  // namespace heddle::detail::plain::os
