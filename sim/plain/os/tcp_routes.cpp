// What a connection between two machines does when they are cut apart, or one of them crashes.
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "plain/os/network.hpp"
#include "plain/os/tcp_socket.hpp"

namespace heddle::detail::plain::os {

void TcpSocket::set_far_end(const Internet::Interface* interface) {
  List<TcpSocket*>& sockets = network.internet.far_sockets;
  if (far_end_ != nullptr) sockets.erase(place_among_far_);
  far_end_ = interface;
  if (far_end_ != nullptr) place_among_far_ = sockets.insert(sockets.end(), this);
}

bool TcpSocket::cannot_hear() const {
  return far_end_ != nullptr && Internet::is_cut(*far_end_, *network.interface);
}

bool TcpSocket::gets_no_answers() const {
  return cannot_hear() || (far_end_ != nullptr && Internet::is_cut(*network.interface, *far_end_));
}

void TcpSocket::follow_route() {
  if (gets_no_answers()) {
    await_answer(count_unsent() != 0);
  } else {
    silence_.set(never);
  }
  if (state != State::connecting && !on_the_way_.empty())
    timer_.set(std::max(on_the_way_.front().time, this_thread->run.now()));
}

void TcpSocket::await_answer(bool has_sent) {
  // Linux's fifteen retransmissions take this long.
  constexpr Nanos usual_limit = 924 * second;
  if (state != State::connected) return;
  const auto option = [&](int name) -> Nanos { return options.number(IPPROTO_TCP, name); };
  const Nanos user_limit = option(TCP_USER_TIMEOUT) * (second / 1000);
  Nanos limit = has_sent ? (user_limit > 0 ? user_limit : usual_limit) : never;
  if (!has_sent && options.is_on(SO_KEEPALIVE)) {
    const Nanos probes = option(TCP_KEEPINTVL) * option(TCP_KEEPCNT);
    limit = to_nanos(std::chrono::seconds(option(TCP_KEEPIDLE) + probes));
    if (user_limit > 0)
      limit = std::max(user_limit, (option(TCP_KEEPIDLE) + option(TCP_KEEPINTVL)) * second);
  }
  silence_.set(std::min(silence_.time(), saturating_add(this_thread->run.now(), limit)));
}

// In Linux the other end hears of it only when it next sends something.
void TcpSocket::vanish() {
  TcpSocket* other = tcp_peer();
  break_off(ETIMEDOUT);
  if (other == nullptr) return;
  other->on_the_way_.clear();
  other->inbox.truncate(other->arrived);
  other->expect({Segment::Kind::reset});
}

void TcpSocket::give_up() {
  if (state == State::connected) vanish();
}

void TcpSocket::abandon(Crash how) {
  if (how == Crash::process) hang_up();
  vanish();
  set_far_end(nullptr);
}

}  // namespace heddle::detail::plain::os
