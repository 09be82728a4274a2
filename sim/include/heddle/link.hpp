#pragma once

#include <functional>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <heddle/detail/show.hpp>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace heddle {
namespace detail {

/// The part of a link that does not depend on its type, and the inbox of an endpoint.
class LinkCore {
 public:
  using Message = std::shared_ptr<const void>;

  explicit LinkCore(const char* name, const char* kind = "link") : object_(kind, name) {}

  std::optional<Clock::duration> send(const Message& message, Show show);
  /// Null on a timeout, or if no more will come.
  Message receive(Nanos deadline);
  void close();

  /// Takes the step of a send. False if the message is to go nowhere.
  bool begin_send();
  /// Tells the story that this step sends `message` on its `way`, such as "to b".
  void describe_send(const std::string& sender, const std::string& way, const Message& message,
                     Show show);
  void deliver(const Message& message, Nanos arrival, std::uint32_t sender = 0);
  /// Moves to `lost` the messages for which `is_lost(arrival, sender)` holds.
  void take_out(const std::function<bool(Nanos, std::uint32_t)>& is_lost,
                std::vector<Message>& lost);
  void reopen() { closed_ = false; }

 private:
  struct Letter {
    Message message;
    std::uint32_t sender;
    std::uint64_t step;  ///< That sent it.
  };

  Message take(Nanos now);
  void describe_receipt(const Letter& letter) const;

  std::multimap<Nanos, Letter> in_flight_;  ///< By time of arrival.
  bool closed_ = false;
  TaskList receivers_{};
  Object object_;
};

}  // namespace detail

/// One direction of a network. Messages arrive at once and in order, but for these faults:
///
/// - `delay` holds one back, by default for up to a second, and later ones overtake it.
/// - `drop` loses one.
/// - `duplicate` adds a copy, which may be delayed by itself.
/// - `reorder` lets one jump those that have arrived before it.
///
/// Sending and receiving are cancellation points. A report shows each message through `showValue`
/// or `operator<<`, if its type has one.
template <class T>
class Link {
 public:
  Link() : Link(nullptr) {}
  explicit Link(const char* name) : core_(name) {}

  /// Never waits. For the test's checkers, it tells after how long the message will first arrive,
  /// or nothing if it never will.
  std::optional<Clock::duration> send(T message) {
    return core_.send(std::make_shared<const T>(std::move(message)), detail::show_as<T>);
  }

  /// Waits for a message. Gives nothing on a timeout, or once the link is closed and empty.
  std::optional<T> receive() { return receive_until({}); }
  std::optional<T> try_receive() { return receive_for(Clock::duration::zero()); }
  std::optional<T> receive_for(detail::Timeout span) {
    return receive_until(detail::Deadline(span));
  }
  std::optional<T> receive_until(detail::Deadline when) {
    const auto message = core_.receive(when.time);
    if (message == nullptr) return std::nullopt;
    return *static_cast<const T*>(message.get());
  }

  /// What is on its way still arrives. What is sent later is lost.
  void close() { core_.close(); }

 private:
  detail::LinkCore core_;
};

}  // namespace heddle
