#pragma once

#include "plain/os/socket.hpp"
#include "plain/os/timer.hpp"

namespace heddle::detail::plain::os {

/// What UDP and Unix datagram sockets share: an inbox of whole messages.
class DatagramSocket : public Socket {
 public:
  DatagramSocket(Network& its_network, int its_family, int its_flags)
      : Socket(its_network, its_family, SOCK_DGRAM, its_flags) {}

  long receive(SystemCall& call, Message& message) final;
  long count_unread(SystemCall& /*call*/) final {
    return has_arrival() ? std::ssize(inbox_.front().bytes) : 0;
  }
  long shut_down(SystemCall& call, bool reading, bool writing) final;
  [[nodiscard]] bool is_connected() const final { return remote.has_value(); }

 protected:
  [[nodiscard]] Events input_events() const {
    return ending_events() | (has_arrival() ? readable : 0);
  }
  [[nodiscard]] bool is_full() const;
  /// Takes all of `message`. It arrives at `time`, or with the one before it.
  void deliver(Message& message, const Address& from, Nanos time);
  /// For one from another machine, which may overtake others.
  void deliver_from_afar(const Vector<char>& bytes, const Address& from, Nanos time);
  /// Whether there was anything.
  bool drop_inbox();

 private:
  struct Datagram {
    Address from;
    Vector<char> bytes;
    Vector<FileRef> files;
    Nanos time;
    std::uint64_t sent_in = this_thread->run.steps();
  };

  [[nodiscard]] bool has_arrival() const {
    return !inbox_.empty() && inbox_.front().time <= this_thread->run.now();
  }
  void admit(const Datagram& datagram);
  void announce_arrivals();

  List<Datagram> inbox_;
  std::size_t bytes_held_ = 0;
  Timer timer_ = Timer::calling<&DatagramSocket::announce_arrivals>(this);
};

class UdpSocket final : public DatagramSocket {
 public:
  using DatagramSocket::DatagramSocket;

  Events readiness() override { return input_events() | writable | POLLWRBAND; }
  long connect(SystemCall& call, const Address& address) override;
  long disconnect(SystemCall& call) override;
  long send(SystemCall& call, Message& message) override;

 private:
  /// Whether the other machine answers that nobody has the port.
  bool send_afar(SystemCall& call, Message& message, const Address& from, const Address& to);
};

class UnixDatagramSocket final : public DatagramSocket {
 public:
  UnixDatagramSocket(Network& its_network, int its_flags)
      : DatagramSocket(its_network, AF_UNIX, its_flags) {}
  ~UnixDatagramSocket() override;

  Events readiness() override;
  long connect(SystemCall& call, const Address& address) override;
  long disconnect(SystemCall& call) override;
  long send(SystemCall& call, Message& message) override;
  [[nodiscard]] const File* other_end() const override { return peer(); }

  void connect_to(UnixDatagramSocket& other);

 private:
  [[nodiscard]] UnixDatagramSocket* peer() const {
    return static_cast<UnixDatagramSocket*>(peer_.lock().get());
  }
  void leave_peer();
  long find_target(const Address& address, UnixDatagramSocket*& target) const;

  std::weak_ptr<File> peer_;
};

}  // namespace heddle::detail::plain::os
