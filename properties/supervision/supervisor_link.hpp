#pragma once

#include <string>

#include "supervision/heartbeat.hpp"

namespace heddle::detail {

/// Holds two file descriptors: a socket, and the memory of the `Heartbeat`.
inline constexpr const char* supervisor_variable = "HEDDLE_SUPERVISOR";

/// The connection to the command that started this process, and watches over it.
class SupervisorLink {
 public:
  /// Null if nobody supervises this process. The link lasts as long as the process.
  static SupervisorLink* find();

  [[nodiscard]] Heartbeat& heartbeat() const { return *heartbeat_; }
  /// The process ends if the command has gone.
  void send(const std::string& line) const;
  /// Waits for a line. The process ends if the command has gone.
  [[nodiscard]] std::string receive() const;

 private:
  int socket_ = -1;
  Heartbeat* heartbeat_ = nullptr;
};

/// Ends the process, without the handlers and destructors of the program under test.
[[noreturn]] void end_process();

}  // namespace heddle::detail
