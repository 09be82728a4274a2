#include "plain/os/tcp_socket.hpp"

#include <fmt/format.h>
#include <netinet/in.h>

#include "faults/injector.hpp"
#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

TcpSocket::TcpSocket(Network& its_network, int its_family, int its_flags)
    : StreamSocket(its_network, its_family, SOCK_STREAM, its_flags) {}

TcpSocket::~TcpSocket() {
  hang_up();
  set_far_end(nullptr);
}

void TcpSocket::hang_up() {
  TcpSocket* other = tcp_peer();
  leave_peer();
  if (other == nullptr) return;
  other->release_to_readers();
  const bool was_accepted = last_user != nullptr;
  if (state == State::connected && (!inbox.empty() || options.aborts_on_close() || !was_accepted)) {
    other->expect({Segment::Kind::reset, 0, cut_off_until_});
  } else if (!has_sent_finish_) {
    other->expect({Segment::Kind::finish, 0, cut_off_until_});
  }
}

Events TcpSocket::readiness() {
  if (is_listening()) return connections.empty() ? 0 : readable;
  Events events = ending_events() | (state == State::idle || state == State::closed ? POLLHUP : 0);
  if (state == State::connecting) return events;
  if (arrived >= low_water()) events |= readable;
  wants_room |= !has_room();
  return events | (write_shut || has_room() ? writable : 0);
}

bool TcpSocket::is_connected() const { return state == State::connected; }

bool TcpSocket::has_room() const { return unread_by_peer() <= capacity() * 2 / 3; }

TcpSocket* TcpSocket::tcp_peer() const { return static_cast<TcpSocket*>(peer); }

long TcpSocket::count_unsent() const {
  return peer != nullptr ? static_cast<long>(tcp_peer()->inbox.size() - tcp_peer()->arrived) : 0;
}

long TcpSocket::listen(int wanted) {
  if (progress_ != Progress::none) return -EINVAL;
  set_backlog(wanted);
  if (is_listening()) return 0;
  if (const long refusal = bind_to_any_port(); refusal != 0) return refusal;
  if (network.is_taken(*this, local)) return -EADDRINUSE;
  state = State::listening;
  return 0;
}

long TcpSocket::connect(SystemCall& call, const Address& address) {
  if (progress_ == Progress::abandoned) return -EINVAL;
  if (is_listening() || progress_ == Progress::done) return -EISCONN;
  const bool is_first = progress_ == Progress::none;
  const Nanos timeout = patience(0, options.send_timeout);
  if (is_first) {
    if (const long refusal = begin_connecting(call, address); refusal != 0) return refusal;
    // Linux says so even if loopback has answered already.
    if (timeout == 0) return -EINPROGRESS;
  }
  const long result = call.retry(*this, any_event, timeout,
                                 [&] { return state == State::connecting ? -EAGAIN : 0L; });
  if (result != 0) return result != -EAGAIN ? result : is_first ? -EINPROGRESS : -EALREADY;
  if (state == State::connected) {
    progress_ = Progress::done;
    return 0;
  }
  leave_peer();
  inbox.truncate(arrived = promised = 0);
  on_the_way_.clear();
  remote.reset();
  state = State::idle;
  progress_ = Progress::none;
  read_shut = write_shut = has_finish_ = has_sent_finish_ = false;
  notify(POLLERR);
  return error != 0 ? take_error() : -ECONNABORTED;
}

long TcpSocket::begin_connecting(SystemCall& call, Address to) {
  if (to.is_v4() && options.number(IPPROTO_IPV6, IPV6_V6ONLY) != 0) return -ENETUNREACH;
  if (const long refusal = bind_to_any_port(); refusal != 0) return refusal;
  if (to.is_wildcard()) to.host = to.loopback();
  if (network.far_end_for(to) != nullptr && local.is_loopback()) return -EINVAL;
  if (local.is_wildcard()) local.host = network.source_for(to);
  set_far_end(network.far_end_for(to));
  remote = to;
  state = State::connecting;
  progress_ = Progress::begun;
  error = tries_ = 0;
  release_to_readers();
  if (network.find_by_port(SOCK_STREAM, local, to) != nullptr &&
      call.machine.faults.refuses(call)) {
    break_off(ECONNREFUSED);
    return 0;
  }
  small_buffer = NetworkFaults::small_buffer(call);
  const Nanos time = arrival_time(call);
  time > call.run.now() ? timer_.set(time) : shake_hands();
  return 0;
}

void TcpSocket::shake_hands() {
  constexpr int most_tries = 7;
  auto* listener =
      static_cast<TcpSocket*>(network.find_by_port(SOCK_STREAM, local, remote.value()));
  if (listener == nullptr && !gets_no_answers()) return break_off(ECONNREFUSED);
  if (gets_no_answers() || listener->is_full()) {
    // The request is dropped, and made again after twice as long each time.
    if (tries_ == most_tries) return break_off(ETIMEDOUT);
    return timer_.set(this_thread->run.now() + (second << tries_++));
  }
  auto accepted = make<TcpSocket>(listener->network, listener->family, 0);
  if (far_end_ != nullptr) accepted->set_far_end(network.interface);
  accepted->options = listener->options;
  accepted->local = remote.value();
  accepted->progress_ = Progress::done;
  join(*accepted);
  listener->order.join(order);
  listener->connections.push_back(std::move(accepted));
  listener->notify(readable);
  notify(any_event);
}

long TcpSocket::shut_down(SystemCall& call, bool reading, bool writing) {
  if (is_listening()) {
    if (reading) {
      connections.clear();
      state = State::idle;
    }
    release_to_readers();
    notify(any_event);
    return 0;
  }
  if (state == State::connecting) {
    break_off(ECONNRESET);
    progress_ = Progress::none;
    read_shut = write_shut = false;
    return 0;
  }
  const bool was_connected = state == State::connected;
  read_shut |= reading;
  write_shut |= writing;
  if (progress_ == Progress::begun)
    progress_ = was_connected ? Progress::done : Progress::abandoned;
  if (writing && was_connected && !std::exchange(has_sent_finish_, true)) {
    if (has_finish_) state = State::closed;
    if (peer != nullptr) {
      peer->release_to_readers();
      tcp_peer()->expect({Segment::Kind::finish, 0, arrival_time(call)});
    }
  }
  release_to_readers();
  notify(any_event);
  return was_connected ? 0 : -ENOTCONN;
}

long TcpSocket::check_sendable(const Message& /*message*/) {
  if (error != 0) return take_error();
  if (state == State::connecting) return -EAGAIN;
  return state == State::connected && !write_shut ? 0 : -EPIPE;
}

long TcpSocket::end_of_input() {
  if (is_listening()) return -ENOTCONN;
  if (has_finish_) return 0;
  if (error != 0) return take_error();
  if (read_shut) return 0;
  return state == State::idle || state == State::closed ? -ENOTCONN : -EAGAIN;
}

Nanos TcpSocket::arrival_time(SystemCall& call) {
  const Nanos now = call.run.now();
  if (far_end_ != nullptr) {
    cut_off_until_ = now;
    const Nanos delay = NetworkFaults::delay_between(call, network.interface->host, far_end_->host);
    if (gets_no_answers()) await_answer(true);
    return saturating_add(now, delay);
  }
  if (cut_off_until_ <= now) {
    cut_off_until_ = saturating_add(now, NetworkFaults::partition(call));
    if (peer != nullptr) tcp_peer()->cut_off_until_ = cut_off_until_;
  }
  return saturating_add(cut_off_until_, call.machine.faults.delay(call));
}

void TcpSocket::transmit(SystemCall& call, std::size_t count) {
  const Nanos time = arrival_time(call);
  // Bytes for a socket that has been closed are answered with a reset.
  if (peer == nullptr) return expect({Segment::Kind::reset, 0, time});
  const std::size_t on_time =
      time > cut_off_until_ ? faults_of(call.run).choose_detail("net_delay.split", {}, count - 1)
                            : 0;
  if (on_time != 0) {
    if (call.run.recording())
      call.run.journal->describe_step(fmt::format("after byte {}", on_time));
    tcp_peer()->expect({Segment::Kind::data, on_time, cut_off_until_});
  }
  if (peer != nullptr) tcp_peer()->expect({Segment::Kind::data, count - on_time, time});
}

// What has arrived but has not been seen may as well have been on its way.
void TcpSocket::offer_reset(SystemCall& call) {
  if (state != State::connected || !call.machine.faults.resets(call)) return;
  for (TcpSocket* end : {tcp_peer(), this}) {
    if (end == nullptr) continue;
    if (end->has_finish_) {
      end->break_off(EPIPE);
    } else {
      end->arrived = end->promised;
      end->break_off(ECONNRESET);
    }
  }
}

void TcpSocket::expect(Segment segment) {
  if (on_the_way_.empty() && segment.time <= this_thread->run.now() && !cannot_hear())
    return arrive(segment);
  if (on_the_way_.empty()) timer_.set(segment.time);
  on_the_way_.push_back(segment);
}

void TcpSocket::on_timer() {
  if (state == State::connecting) return shake_hands();
  if (cannot_hear()) return;
  while (!on_the_way_.empty() && on_the_way_.front().time <= this_thread->run.now()) {
    const Segment segment = on_the_way_.front();
    on_the_way_.pop_front();
    arrive(segment);
  }
  if (!on_the_way_.empty()) timer_.set(on_the_way_.front().time);
}

void TcpSocket::arrive(const Segment& segment) {
  if (state != State::connected) return inbox.truncate(arrived);
  if (segment.kind == Segment::Kind::reset) return break_off(has_finish_ ? EPIPE : ECONNRESET);
  if (segment.kind == Segment::Kind::finish) {
    has_finish_ = read_shut = true;
    if (has_sent_finish_) state = State::closed;
    return notify(any_event);
  }
  if (read_shut && has_sent_finish_) {
    TcpSocket* sender = tcp_peer();
    break_off(ECONNRESET);
    if (sender != nullptr) sender->expect({Segment::Kind::reset});
    return;
  }
  arrived += segment.size;
  notify(readable);
}

void TcpSocket::break_off(int reason) {
  leave_peer();
  timer_.set(never);
  silence_.set(never);
  on_the_way_.clear();
  inbox.truncate(arrived);
  error = reason;
  state = State::closed;
  read_shut = write_shut = true;
  notify(any_event);
}

}  // namespace heddle::detail::plain::os
