#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace heddle::detail {

/// What a run may use before it is stopped.
struct ProcessLimits {
  /// The same for a process that simulates plain threads, which may compute for longer by default.
  [[nodiscard]] ProcessLimits for_plain_threads() const;
  /// Whether a run that reaches `hang_after` fails. If not, it has no verdict.
  [[nodiscard]] bool hang_fails() const { return !plain_threads || !time_is_default; }

  std::chrono::nanoseconds hang_after = std::chrono::seconds(5);  ///< Without a step.
  std::uint64_t most_mebibytes = 2048;
  bool time_is_default = true;
  bool memory_is_default = true;
  /// The process then holds its runs to `hang_after` itself, and a monitor is only a backstop.
  bool plain_threads = false;
};

/// How a process came to an end that it did not announce.
struct Death {
  /// For a status that `waitpid` gave.
  static Death from_status(int status);

  /// Whether the signal is one with which users and the system end processes.
  [[nodiscard]] bool may_be_from_outside() const;

  /// What a run that dies this way fails as. Null if the program is not to blame.
  const char* property = nullptr;
  std::string cause;  ///< "was killed by SIGKILL"
  int signal = 0;
  std::optional<int> exit_status{};
  bool over_limit = false;
  bool silent = false;  ///< The limit was that of time.
};

/// Tells from outside whether a process has broken its limits. Time counts while the process
/// computes or sleeps in a call, and not while it is stopped or waits for a processor.
class ProcessMonitor {
 public:
  /// Call `check` about this often.
  static constexpr std::chrono::milliseconds interval{20};

  explicit ProcessMonitor(const ProcessLimits& limits) : limits_(limits) {}

  /// The process has shown that it is getting on, or is not expected to.
  void note_progress() { progressed_ = true; }
  /// So much of the process's memory is heddle's record of the run, and does not count.
  void excuse_memory(std::uint64_t bytes) { excused_bytes_ = bytes; }
  /// Nor does what it has inherited, as a fork of this process.
  void excuse_inherited_memory() { is_fork_ = true; }
  /// Has a value if `process` should be killed.
  std::optional<Death> check(pid_t process);
  /// Has a value if that much memory is too much.
  [[nodiscard]] std::optional<Death> check_memory(std::uint64_t mebibytes) const;

 private:
  using Stopwatch = std::chrono::steady_clock;

  [[nodiscard]] std::optional<Death> check_time() const;

  ProcessLimits limits_;
  Stopwatch::time_point checked_ = Stopwatch::now();
  bool progressed_ = false;
  bool is_fork_ = false;
  std::chrono::nanoseconds processor_time_{0};  ///< In all, at the last check.
  // Since the last progress.
  std::chrono::nanoseconds busy_{0};
  std::chrono::nanoseconds asleep_{0};
  std::uint64_t peak_mebibytes_ = 0;
  std::uint64_t excused_bytes_ = 0;
};

/// How many processes Linux has killed for lack of memory since it started.
std::uint64_t count_oom_kills();

/// The status as `waitpid` would give it. The child is not reaped, so its id stays its own.
std::optional<int> status_if_ended(pid_t child);

/// Waits for a child process, and gives its status.
int reap(pid_t child);

}  // namespace heddle::detail
