#include "runner/process_monitor.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "base/duration_text.hpp"

namespace heddle::detail {
namespace {

std::uint64_t resident_mebibytes(pid_t process) {
  std::uint64_t size = 0;
  std::uint64_t pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> pages;
  return pages * static_cast<std::uint64_t>(getpagesize()) >> 20;
}

}  // namespace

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
  // A machine that was suspended, or is swamped, has not given the run that time.
  silence_ += std::min<std::chrono::nanoseconds>(now - std::exchange(checked_, now), 5 * interval);
  // A run that is filling memory fast will soon meet the other limit, which names the real cause.
  const std::uint64_t mebibytes = resident_mebibytes(process);
  if (std::exchange(progressed_, false) || mebibytes > peak_mebibytes_ + 1) silence_ = {};
  peak_mebibytes_ = std::max(peak_mebibytes_, mebibytes);

  if (silence_ > limits_.hang_after) {
    return Death{.property = "hang",
                 .cause = fmt::format("went for {} without reaching a scheduling point; if that is "
                                      "meant, raise --hang-after",
                                      duration_text(limits_.hang_after.count())),
                 .over_limit = true};
  }
  if (mebibytes <= limits_.most_mebibytes) return std::nullopt;
  return Death{
      .property = "crash",
      .cause = fmt::format("ran out of memory, at {} MiB; if it needs more, raise --max-memory",
                           limits_.most_mebibytes),
      .over_limit = true};
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace heddle::detail
