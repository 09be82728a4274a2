#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/input_error.hpp"
#include "supervision/heartbeat.hpp"

namespace heddle::detail {

/// The system will not start another process.
struct NoProcess : InputError {
  using InputError::InputError;
};

/// The supervisor's side of a process that runs the code under test. The process is killed if a run
/// hangs or eats memory. When a run takes it down, the heartbeat is set so that the same work, done
/// again, makes that run in a fork.
class SupervisedProcess {
 public:
  explicit SupervisedProcess(const ProcessLimits& limits);
  SupervisedProcess(const SupervisedProcess&) = delete;
  SupervisedProcess& operator=(const SupervisedProcess&) = delete;
  ~SupervisedProcess();

  /// Forks, and calls `work` in the new process, whose standard output goes to standard error.
  void start(const std::function<void()>& work);
  [[nodiscard]] bool started() const { return process_ != 0; }
  /// Forgets what the last piece of work did to the process. Call it while the process is idle.
  void begin_new_work();
  void ask_for_interim_reports() { heartbeat_->wants_interim_reports = true; }

  /// Readable when the process has sent something.
  [[nodiscard]] int descriptor() const { return socket_; }
  void send(const std::string& line) const;
  /// Never waits.
  std::optional<std::string> receive();

  /// True if the process has broken a limit, or has ended and `receive` has given all that it sent.
  /// Call it every `ProcessMonitor::interval`.
  bool is_over();

  enum class Next : std::uint8_t {
    nothing,  ///< It ended by itself, and no run had a part in that.
    retry,    ///< Start it on the same work again.
    give_up,  ///< It has died too often.
  };
  /// Kills the process if need be, and waits for it.
  Next reap();
  /// How the process that was last reaped came to end.
  [[nodiscard]] const Death& death() const { return *death_; }

 private:
  Next plan_retry();

  int memory_;
  Heartbeat* heartbeat_;
  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
  std::size_t searched_ = 0;  ///< How much of `unread_` holds no line break.

  std::optional<ProcessMonitor> monitor_;
  std::uint64_t progress_ = 0;  ///< The sum of the heartbeat's counters when it was last read.
  std::optional<Death> death_;
  // During the current piece of work.
  int deaths_ = 0;
  int kills_ = 0;                     ///< Deaths that may have come from outside.
  std::uint64_t last_killed_in_ = 0;  ///< The number of the run.
};

using Variables = std::map<std::string, std::string>;

/// Replaces this process by a program, with these added to its environment. Throws `InputError` if
/// that fails.
[[noreturn]] void exec_program(const std::vector<std::string>& command, const Variables& variables);

}  // namespace heddle::detail
