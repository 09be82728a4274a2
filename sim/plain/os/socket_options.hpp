#pragma once

#include <sys/socket.h>

#include "plain/clocks.hpp"
#include "plain/run_memory.hpp"

namespace heddle::detail::plain::os {

/// What `setsockopt` has been told. Most options change nothing in a simulation, and are only kept.
class SocketOptions {
 public:
  SocketOptions(int family, int type) : family_(family), type_(type) {}

  long set(int level, int name, const void* value, socklen_t length);
  long get(int level, int name, void* value, socklen_t* length) const;

  /// An option that is a number, or its default.
  [[nodiscard]] int number(int level, int name) const;
  [[nodiscard]] bool is_on(int name) const { return number(SOL_SOCKET, name) != 0; }
  [[nodiscard]] bool is_set(int name) const {
    return values_.contains(std::pair(SOL_SOCKET, name));
  }
  /// Whether `close` is to reset the connection.
  [[nodiscard]] bool aborts_on_close() const;

  Nanos send_timeout = never;
  Nanos receive_timeout = never;

 private:
  [[nodiscard]] bool has_level(int level) const;

  int family_;
  int type_;
  Map<std::pair<int, int>, String> values_;
};

/// Copies as much as `length` has room for, and sets that to the amount.
long give_option(const void* bytes, std::size_t size, void* value, socklen_t* length);

}  // namespace heddle::detail::plain::os
