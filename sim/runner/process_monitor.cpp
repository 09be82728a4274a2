#include "runner/process_monitor.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/duration_text.hpp"

namespace heddle::detail {
namespace {

struct ProcessUsage {
  bool asleep = false;
  std::chrono::nanoseconds processor_time{0};
  std::uint64_t mebibytes = 0;
};

ProcessUsage usage_of(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line, '\0');
  // The fields that follow the name, numbered as in proc(5).
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  char state = 0;
  fields >> state;
  std::array<std::uint64_t, 25> field{};
  for (std::size_t number = 4; number < field.size(); ++number) fields >> field[number];
  const std::chrono::nanoseconds tick =
      std::chrono::nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
  return {state == 'S', tick * static_cast<std::int64_t>(field[14] + field[15]),
          field[24] * static_cast<std::uint64_t>(getpagesize()) >> 20};
}

}  // namespace

ProcessLimits ProcessLimits::for_plain_threads() const {
  ProcessLimits limits = *this;
  limits.plain_threads = true;
  if (time_is_default) limits.hang_after = std::chrono::minutes(1);
  return limits;
}

bool Death::may_be_from_outside() const {
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
         signal == SIGQUIT;
}

Death Death::from_status(int status) {
  if (!WIFSIGNALED(status)) {
    return {.property = "exit_status",
            .cause = fmt::format("ended with status {}", WEXITSTATUS(status)),
            .exit_status = WEXITSTATUS(status)};
  }
  const int signal = WTERMSIG(status);
  const char* name = sigabbrev_np(signal);
  return {.property = "crash",
          .cause = name != nullptr ? fmt::format("was killed by SIG{}", name)
                                   : fmt::format("was killed by signal {}", signal),
          .signal = signal};
}

std::optional<Death> ProcessMonitor::check(pid_t process) {
  const Stopwatch::time_point now = Stopwatch::now();
  if (now - checked_ < interval) return std::nullopt;
  // If this process was held up, it cannot know what the other did meanwhile.
  const auto watched =
      std::min<std::chrono::nanoseconds>(now - std::exchange(checked_, now), 2 * interval);
  const ProcessUsage usage = usage_of(process);
  const auto computed = usage.processor_time - std::exchange(processor_time_, usage.processor_time);
  // A run that is filling memory fast will soon meet the other limit, which names the real cause.
  if (std::exchange(progressed_, false) || usage.mebibytes > peak_mebibytes_ + 1) {
    busy_ = asleep_ = {};
  } else if (std::optional<Death> death = check_time()) {
    // Only time up to the check before counts: news of progress since then may be on its way.
    return death;
  } else {
    busy_ += computed;
    // Its other threads may compute while the first sleeps.
    if (usage.asleep && watched > computed) asleep_ += watched - computed;
  }
  peak_mebibytes_ = std::max(peak_mebibytes_, usage.mebibytes);
  return check_memory(usage.mebibytes);
}

std::optional<Death> ProcessMonitor::check_time() const {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds limit = limits_.hang_after;
  // The process's own watchdog has a backtrace to give, so it goes first.
  const bool is_over = limits_.plain_threads
                           ? busy_ - limit / 4 - 1s > limit || (asleep_ > limit && asleep_ > 10s)
                           : busy_ + asleep_ > limit;
  if (!is_over) return std::nullopt;
  return Death{.property = limits_.hang_fails() ? "hang" : nullptr,
               .cause = fmt::format("went for {} without reaching a scheduling point; if that is "
                                    "meant, raise --hang-after",
                                    duration_text(limit.count())),
               .over_limit = true,
               .silent = true};
}

std::optional<Death> ProcessMonitor::check_memory(std::uint64_t mebibytes) const {
  const std::uint64_t excess = mebibytes - std::min(mebibytes, limits_.most_mebibytes);
  const std::uint64_t excused = excused_bytes_ >> 20;
  if (excess <= excused || (is_fork_ && excess <= excused + usage_of(getpid()).mebibytes))
    return std::nullopt;
  return Death{
      .property = limits_.memory_is_default ? nullptr : "crash",
      .cause = fmt::format("ran out of memory, at {} MiB; if it needs more, raise --max-memory",
                           limits_.most_mebibytes),
      .over_limit = true};
}

std::uint64_t count_oom_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (std::uint64_t count = 0; counters >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

std::optional<int> status_if_ended(pid_t child) {
  siginfo_t ending{};
  // It fails if the process has asked for its children to be reaped as they end.
  if (waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOHANG | WNOWAIT) != 0) return 0;
  if (ending.si_pid == 0) return std::nullopt;
  return ending.si_code == CLD_EXITED ? W_EXITCODE(ending.si_status, 0) : ending.si_status;
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace heddle::detail
