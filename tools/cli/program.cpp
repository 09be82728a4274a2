#include "cli/program.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "check/report_json.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {
namespace {

[[noreturn]] void become(const std::vector<std::string>& command,
                         const std::map<std::string, std::string>& variables, int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // So that a program which orders things by address does the same each time. A sandbox may refuse.
  personality(ADDR_NO_RANDOMIZE);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  setenv(report_channel_variable, std::to_string(channel).c_str(), 1);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  send_error(fmt::format("{}: cannot run it: {}", command[0], std::strerror(errno)));
}

}  // namespace

Report report_of_program(const std::vector<std::string>& command,
                         const std::map<std::string, std::string>& variables,
                         const std::string& silence) {
  const int channel = memfd_create("heddle-report", 0);
  const pid_t child = channel >= 0 ? fork() : -1;
  if (child < 0)
    throw InputError(fmt::format("cannot start {}: {}", command[0], std::strerror(errno)));
  if (child == 0) become(command, variables, channel);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const std::string answer = read_file(fmt::format("/proc/self/fd/{}", channel), UINT32_MAX);
  close(channel);
  if (!answer.empty()) return receive_report(answer);
  throw InputError(WIFSIGNALED(status) ? fmt::format("{} was ended by SIG{} before it had a result",
                                                     command[0], sigabbrev_np(WTERMSIG(status)))
                                       : fmt::format("{} {}", command[0], silence));
}

}  // namespace heddle::detail
