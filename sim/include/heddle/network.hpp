// Messages between the named members of a cluster.
#pragma once

#include <fmt/format.h>

#include <heddle/link.hpp>
#include <heddle/partition.hpp>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>

namespace heddle {
namespace detail {

/// The part of a network that does not depend on its type.
class NetworkCore {
 public:
  struct Port;

  NetworkCore(const Names& endpoints, Show show);
  ~NetworkCore();

  Port& port(std::string_view name);
  static const std::string& name_of(const Port& port);
  void send(Port& from, std::string_view to, const LinkCore::Message& message);
  LinkCore::Message receive(Port& port, Nanos deadline);
  void close(Port& port);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// Named endpoints that send each other messages. Between each two it has the faults of a `Link`,
/// and the fault `partition` cuts it apart for a time.
///
/// An endpoint lies on the `Node` of the same name, or else on the first node that uses it. When
/// that node crashes, all that was sent to it is lost, as is what is sent while it is down.
template <class T>
class Network {
 public:
  /// A handle that is cheap to copy, and lasts as long as its network. Sending and receiving are
  /// cancellation points.
  class Endpoint {
   public:
    [[nodiscard]] const std::string& name() const { return core_->name_of(*port_); }

    /// Never waits.
    void send(std::string_view to, T message) const {
      core_->send(*port_, to, std::make_shared<const T>(std::move(message)));
    }

    /// Waits for a message. Gives nothing on a timeout, or once the endpoint is closed and empty.
    std::optional<T> receive() const { return receive_until({}); }
    std::optional<T> try_receive() const { return receive_for(Clock::duration::zero()); }
    std::optional<T> receive_for(detail::Timeout span) const {
      return receive_until(detail::Deadline(span));
    }
    std::optional<T> receive_until(detail::Deadline when) const {
      const auto message = core_->receive(*port_, when.time);
      if (message == nullptr) return std::nullopt;
      return *static_cast<const T*>(message.get());
    }

    /// What is on its way still arrives. What is sent to it later is lost, until its node restarts.
    void close() const { core_->close(*port_); }

   private:
    friend Network;
    Endpoint(detail::NetworkCore& core, std::string_view name)
        : core_(&core), port_(&core.port(name)) {}

    detail::NetworkCore* core_;
    detail::NetworkCore::Port* port_;
  };

  Network() : Network(std::vector<std::string>()) {}
  /// Makes these endpoints at once. Any other is made when it is first named.
  explicit Network(const std::vector<std::string>& endpoints)
      : core_(endpoints, detail::show_as<T>) {}
  Network(std::initializer_list<std::string> endpoints)
      : Network(std::vector<std::string>(endpoints)) {}

  Endpoint endpoint(std::string_view name) { return {core_, name}; }
  Endpoint operator[](std::string_view name) { return endpoint(name); }

  // As the free functions of <heddle/partition.hpp>.
  void partition(const detail::Names& side, const detail::Names& other_side) {
    heddle::partition(side, other_side);
  }
  void partition_one_way(const detail::Names& from, const detail::Names& to) {
    heddle::partition_one_way(from, to);
  }
  void heal() { heddle::heal(); }

 private:
  detail::NetworkCore core_;
};

}  // namespace heddle
