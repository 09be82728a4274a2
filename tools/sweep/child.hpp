#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/lifeline.hpp"

namespace heddle::detail {

struct Patience {
  std::chrono::nanoseconds hang_after = std::chrono::seconds(5);
  std::uint64_t most_mebibytes = 2048;
};

/// A process that runs the code under test, and is killed if a run hangs or eats memory. When a run
/// takes the process with it, the lifeline is set so that the same work, done again, gets further.
class Child {
 public:
  /// Call `inspect` about this often.
  static constexpr std::chrono::milliseconds tick{20};

  explicit Child(const Patience& patience);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Forks, and calls `work` in the new process, whose standard output goes to standard error.
  void start(const std::function<void()>& work);
  [[nodiscard]] bool started() const { return process_ != 0; }
  /// Readable when there is news.
  [[nodiscard]] int descriptor() const { return socket_; }

  void send(const std::string& line) const;
  /// Never waits.
  std::optional<std::string> receive();
  /// True if the process has ended and `receive` has given all that it said.
  bool inspect();

  enum class Fate : std::uint8_t {
    ended,      ///< Between runs.
    try_again,  ///< In a run.
    incurable,  ///< In a run, and too often.
  };
  /// Kills the process if need be, and clears it away.
  Fate bury();
  /// How it ended: "was killed by SIGKILL".
  [[nodiscard]] const std::string& epitaph() const { return epitaph_; }

  /// For new work. `precise` saves a round if a run is likely to kill the process.
  void forget_deaths(bool precise);
  [[nodiscard]] bool has_deaths() const { return lifeline_->death_count != 0; }

 private:
  void condemn(const char* property, std::string epitaph);

  Patience patience_;
  int memory_;
  Lifeline* lifeline_;
  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
  std::size_t searched_ = 0;  ///< How much of it holds no line break.

  std::chrono::steady_clock::time_point inspected_;
  std::uint64_t heartbeat_ = 0;
  std::uint64_t most_mebibytes_ = 0;  ///< That it has been seen to hold.
  std::chrono::nanoseconds silence_{0};
  const char* property_ = nullptr;  ///< Set if it has been condemned.
  std::string epitaph_;
  std::vector<ChoiceDigest> suspects_;  ///< Where a signal struck that may have come from outside.
};

using Variables = std::map<std::string, std::string>;

/// Replaces this process by a program. Throws `InputError` if that fails.
[[noreturn]] void become(const std::vector<std::string>& command, const Variables& variables);

}  // namespace heddle::detail
