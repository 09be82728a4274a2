#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::detail {

/// A pipe of messages from one forked run to the process that forked it. It is no shared memory,
/// so no stray write of the run can change what has been sent.
class Channel {
 public:
  enum class Kind : std::uint64_t {
    heartbeat,  ///< With the count of steps.
    task,
    choice,
    peak_memory,  ///< In MiB. Sent before the result, and only if it is above the limit.
    no_memory,    ///< An allocation of heddle's own has failed.
    result,
    // From a process that makes many runs.
    process,      ///< With the id of the one that makes the next.
    unshareable,  ///< The start-up has done what the runs after it could not each take over.
  };
  struct Message {
    [[nodiscard]] std::uint64_t number() const {
      std::uint64_t value = 0;
      bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
      return value;
    }

    Kind kind;
    std::string_view bytes;  ///< Valid until the next call of `wait`.
  };

  /// Make it before the fork. Throws `std::system_error`.
  Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// For the child. It works even if the program has closed every descriptor, or no memory is
  /// left.
  void send(Kind kind, std::string_view bytes = {});
  void send_number(Kind kind, std::uint64_t number) {
    send(kind, {reinterpret_cast<const char*>(&number), sizeof number});
  }

  /// For the parent, once it has forked.
  void close_sending_end();
  /// Reads what has been sent, and waits up to `timeout` if that is nothing. False if nothing came.
  bool wait(std::chrono::milliseconds timeout);
  /// The next message that has been read whole.
  std::optional<Message> receive();

 private:
  struct Header {
    Kind kind;
    std::uint64_t size;
  };

  int receiving_end_ = -1;
  int sending_end_ = -1;
  ino_t inode_ = 0;
  std::string received_;
  std::size_t taken_ = 0;  ///< How much of `received_` has been handed out.
};

}  // namespace heddle::detail
