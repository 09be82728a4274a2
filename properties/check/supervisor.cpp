#include "check/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "check/settings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "kernel/lifeline.hpp"

namespace heddle::detail {
namespace {

int socket_to_supervisor = -1;

}  // namespace

bool is_supervised() {
  int socket = -1;
  int memory = -1;
  if (socket_to_supervisor >= 0) return true;
  // A program that this one starts inherits the variable, but not the descriptors.
  if (std::sscanf(environment(supervisor_variable).c_str(), "%d,%d", &socket, &memory) != 2 ||
      fcntl(memory, F_GET_SEALS) != (F_SEAL_SEAL | F_SEAL_SHRINK))
    return false;
  void* shared = mmap(nullptr, sizeof(Lifeline), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (shared != MAP_FAILED) lifeline = static_cast<Lifeline*>(shared);
  close(memory);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  socket_to_supervisor = socket;
  return true;
}

void tell_supervisor(const std::string& line) {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = send(socket_to_supervisor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) leave();
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

// The command sends the next line only once this one is answered.
std::string hear_supervisor() {
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n')) {
    const ssize_t got = recv(socket_to_supervisor, buffer.data(), buffer.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) leave();
    line.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return line;
}

void leave() {
  std::fflush(nullptr);
  _exit(0);
}

bool is_being_debugged() {
  constexpr std::uint64_t largest = 1 << 20;
  return read_file("/proc/self/status", largest).find("TracerPid:\t0\n") == std::string::npos;
}

std::uint64_t require_step(std::uint64_t steps_in_trace) {
  const std::string text = environment("HEDDLE_BREAK_AT");
  if (text.empty()) return 0;
  const std::uint64_t step = parse_count(text, "the step to break at", 1);
  if (step > steps_in_trace)
    throw InputError(fmt::format("there is no step {}: the trace has {}", step, steps_in_trace));
  return step;
}

void arm_breakpoint(std::uint64_t steps_in_trace) {
  const std::uint64_t step = require_step(steps_in_trace);
  if (step != 0 && !is_being_debugged())
    throw InputError("HEDDLE_BREAK_AT needs a debugger: start the program with gdb --args");
  break_at_step = step;
}

}  // namespace heddle::detail
