#include "cli/gdb.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "format/input_error.hpp"
#include "record/record.hpp"
#include "supervision/supervised_process.hpp"

namespace heddle::detail {
namespace {

constexpr std::string_view gdb_script =
#include "heddle_gdb.inc"
    ;

/// A descriptor that gdb inherits, and reads the script from. It leaves no file behind.
int open_gdb_script() {
  const int descriptor = memfd_create("heddle_gdb.py", 0);
  if (descriptor < 0 ||
      pwrite(descriptor, gdb_script.data(), gdb_script.size(), 0) != std::ssize(gdb_script))
    throw InputError("cannot hand gdb its commands: " + std::generic_category().message(errno));
  return descriptor;
}

}  // namespace

void restart_in_gdb() {
  const std::string load = fmt::format(
      "python with open({}, 'rb') as script: exec(compile(script.read(), 'heddle_gdb.py', 'exec'))",
      open_gdb_script());
  // A gdb without Python complains of three of these, but still stops at the step.
  std::vector<std::string> command{"gdb",    "-q",
                                   "-ex",    "handle SIGSYS nostop noprint pass",
                                   "-ex",    "set print thread-events off",
                                   "-ex",    load,
                                   "-ex",    "python heddle_session.is_driving = True",
                                   "-ex",    "run",
                                   "-ex",    "python heddle_session.greet()",
                                   "--args", std::filesystem::read_symlink("/proc/self/exe")};
  std::ranges::move(own_arguments(), std::back_inserter(command));
  exec_program(command, {});
}

}  // namespace heddle::detail
