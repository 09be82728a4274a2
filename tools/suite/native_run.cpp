#include "suite/native_run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>
#include <heddle/on_exit.hpp>
#include <thread>

#include "cli/interruption.hpp"
#include "cli/results.hpp"
#include "format/files.hpp"

namespace heddle::detail {
namespace {

[[noreturn]] void become_program(const std::vector<std::string>& command,
                                 const Variables& variables, int output, int errors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // So that what it starts can be ended with it.
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  try {
    exec_program(command, variables);
  } catch (const InputError& error) {
    print_error(error.what());
    _exit(127);
  }
}

std::string text_in(int file) {
  return read_file(fmt::format("/proc/self/fd/{}", file), UINT32_MAX);
}

}  // namespace

NativeRun run_natively(const std::vector<std::string>& command, const Variables& variables,
                       std::chrono::nanoseconds most_time) {
  using namespace std::chrono_literals;
  const int output = memfd_create("heddle-output", MFD_CLOEXEC);
  const int errors = memfd_create("heddle-errors", MFD_CLOEXEC);
  const OnExit close_files([&] {
    close(output);
    close(errors);
  });
  std::fflush(nullptr);
  const pid_t child = output < 0 || errors < 0 ? -1 : fork();
  if (child < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) become_program(command, variables, output, errors);

  // Rounds are counted, since time in which this process is stopped says nothing of the program.
  std::optional<int> status;
  for (auto waited = 0ns; !status && waited < most_time && !is_interrupted();) {
    const std::chrono::nanoseconds pause = waited < 100ms ? 1ms : ProcessMonitor::interval;
    std::this_thread::sleep_for(pause);
    waited += pause;
    status = status_if_ended(child);
  }
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  reap(child);
  return {status ? std::optional(Death::from_status(*status)) : std::nullopt, text_in(output),
          text_in(errors)};
}

}  // namespace heddle::detail
