#pragma once

#include "plain/os/internet.hpp"
#include "plain/os/stream_socket.hpp"
#include "plain/os/timer.hpp"

namespace heddle::detail::plain::os {

class TcpSocket final : public StreamSocket {
 public:
  TcpSocket(Network& its_network, int its_family, int its_flags);
  ~TcpSocket() override;

  Events readiness() override;
  long listen(int wanted) override;
  long connect(SystemCall& call, const Address& address) override;
  long shut_down(SystemCall& call, bool reading, bool writing) override;
  [[nodiscard]] bool is_connected() const override;
  [[nodiscard]] long count_unsent() const override;

  // For one whose other end is on another machine.

  /// Call it when the two machines may have been cut apart, or joined again.
  void follow_route();
  /// Its own machine has crashed.
  void abandon(Crash how);

 private:
  struct Segment {
    enum class Kind : std::uint8_t { data, finish, reset };
    Kind kind;
    std::size_t size = 0;
    Nanos time = 0;  ///< Of its arrival.
  };
  /// How far `connect` has told the program that it has got.
  enum class Progress : std::uint8_t { none, begun, done, abandoned };

  long check_sendable(const Message& message) override;
  long end_of_input() override;
  void transmit(SystemCall& call, std::size_t count) override;
  void offer_reset(SystemCall& call) override;
  [[nodiscard]] bool has_room() const override;

  [[nodiscard]] TcpSocket* tcp_peer() const;
  long begin_connecting(SystemCall& call, Address to);
  void shake_hands();
  /// When something that is sent now arrives, if nothing is before it.
  Nanos arrival_time(SystemCall& call);
  /// Segments arrive in the order in which they are given.
  void expect(Segment segment);
  void arrive(const Segment& segment);
  void on_timer();
  void break_off(int reason);
  /// Tells the peer what closing the socket would.
  void hang_up();

  void set_far_end(const Internet::Interface* interface);
  [[nodiscard]] bool cannot_hear() const;
  [[nodiscard]] bool gets_no_answers() const;
  /// Limits how long it waits for the peer to acknowledge bytes, or else to answer a probe.
  void await_answer(bool has_sent);
  void give_up();
  /// Breaks off, and what it has sent but has not arrived is lost.
  void vanish();

  Progress progress_ = Progress::none;
  bool has_finish_ = false;  ///< The peer's has arrived.
  bool has_sent_finish_ = false;
  int tries_ = 0;
  Nanos cut_off_until_ = 0;
  List<Segment> on_the_way_;
  Timer timer_ = Timer::calling<&TcpSocket::on_timer>(this);
  const Internet::Interface* far_end_ = nullptr;  ///< Null if the other end is on this machine.
  List<TcpSocket*>::iterator place_among_far_;
  Timer silence_ = Timer::calling<&TcpSocket::give_up>(this);
};

}  // namespace heddle::detail::plain::os
