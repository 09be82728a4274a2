#pragma once

#include "plain/os/socket.hpp"

namespace heddle::detail::plain::os {

/// What TCP and connected Unix sockets share: a queue of connections, and bounded streams of bytes.
/// Bytes that are on their way are already in the receiver's inbox, behind those that have arrived.
class StreamSocket : public Socket {
 public:
  using Socket::Socket;

  long accept(SystemCall& call, std::shared_ptr<Socket>& accepted) final;
  long send(SystemCall& call, Message& message) final;
  long receive(SystemCall& call, Message& message) final;
  long count_unread(SystemCall& call) final;
  [[nodiscard]] bool is_listening() const final { return state == State::listening; }
  [[nodiscard]] const File* other_end() const final { return peer; }

 protected:
  enum class State : std::uint8_t { idle, listening, connecting, connected, closed };

  /// A part of the stream that came with descriptors, or that is a record of `SOCK_SEQPACKET`.
  struct Record {
    std::uint64_t begin;
    std::uint64_t end;
    Vector<FileRef> files;
  };

  /// 0 if bytes may be sent now.
  virtual long check_sendable(const Message& message) = 0;
  /// The result of a read when no bytes have arrived.
  virtual long end_of_input() = 0;
  /// The last `count` bytes of the peer's inbox are now to travel. The peer may be gone.
  virtual void transmit(SystemCall& call, std::size_t count) = 0;
  /// A call is about to use the connection.
  virtual void offer_reset(SystemCall& /*call*/) {}
  /// Whether enough is free for `poll` to say so.
  [[nodiscard]] virtual bool has_room() const = 0;

  [[nodiscard]] std::size_t capacity() const;
  [[nodiscard]] std::size_t unread_by_peer() const {
    return peer != nullptr ? peer->inbox.size() : 0;
  }
  [[nodiscard]] bool is_full() const { return connections.size() > backlog; }
  /// How many bytes a reader waits for.
  [[nodiscard]] std::size_t low_water() const;
  void set_backlog(int wanted);
  /// Makes `other` the peer, with this socket's `small_buffer`.
  void join(StreamSocket& other);
  void leave_peer();

  State state = State::idle;
  StreamSocket* peer = nullptr;
  ByteQueue inbox;
  std::size_t arrived = 0;
  std::size_t promised = 0;      ///< The program has been told that so many have arrived.
  std::size_t small_buffer = 0;  ///< The capacity, if that fault has struck.
  bool wants_room = false;
  List<std::shared_ptr<StreamSocket>> connections;  ///< That wait to be accepted.
  std::size_t backlog = 0;
  List<Record> records;

 private:
  long send_some(SystemCall& call, Message& message, bool may_block);
  long receive_some(SystemCall& call, Message& message, std::size_t enough);
  long receive_record(SystemCall& call, Message& message);
  std::size_t count_visible(SystemCall& call, std::size_t count);
  void consume(std::size_t count);

  /// Tells the story which sends the next `count` bytes of the inbox came from.
  void mark_receipts(SystemCall& call, std::size_t count);

  /// What one step has sent. Only a run for a report keeps these.
  struct Sent {
    std::uint64_t end;
    std::uint64_t step;
  };
  List<Sent> sends_;
  std::uint64_t consumed_ = 0;
  bool has_just_stalled_ = false;
};

}  // namespace heddle::detail::plain::os
