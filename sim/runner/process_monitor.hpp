#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace heddle::detail {

/// What a run may use before its process is killed.
struct ProcessLimits {
  std::chrono::nanoseconds hang_after = std::chrono::seconds(5);  ///< Without a step.
  std::uint64_t most_mebibytes = 2048;
};

/// How a process came to an end that it did not announce.
struct Death {
  /// For a status that `waitpid` gave.
  static Death from_status(int status);

  const char* property = "";  ///< What a run that dies this way fails as.
  std::string cause;          ///< "was killed by SIGKILL"
  int signal = 0;
  std::optional<int> exit_status{};
  bool over_limit = false;
};

/// Tells from outside whether a process has broken its limits.
class ProcessMonitor {
 public:
  /// Call `check` about this often.
  static constexpr std::chrono::milliseconds interval{20};

  explicit ProcessMonitor(const ProcessLimits& limits) : limits_(limits) {}

  /// The process has shown that it is getting on, or is not expected to.
  void note_progress() { progressed_ = true; }
  /// Has a value if `process` should be killed.
  std::optional<Death> check(pid_t process);

 private:
  using Stopwatch = std::chrono::steady_clock;

  ProcessLimits limits_;
  Stopwatch::time_point checked_ = Stopwatch::now();
  bool progressed_ = false;
  std::chrono::nanoseconds silence_{0};
  std::uint64_t peak_mebibytes_ = 0;
};

/// Waits for a child process, and gives its status.
int reap(pid_t child);

}  // namespace heddle::detail
