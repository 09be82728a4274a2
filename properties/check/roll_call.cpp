#include "check/roll_call.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "check/settings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {
namespace {

constexpr const char* roll_name = "heddle-roll-call";

}  // namespace

RollCall::RollCall() : file_(memfd_create(roll_name, MFD_CLOEXEC)) {
  if (file_ < 0) throw InputError(fmt::format("cannot make a file: {}", std::strerror(errno)));
  // Always as long, since the size of the environment decides where a program's arguments lie.
  path_ = fmt::format("{:/>32}", fmt::format("/proc/{}/fd/{}", getpid(), file_));
}

RollCall::~RollCall() { close(file_); }

void RollCall::clear() const {
  if (ftruncate(file_, 0) != 0)
    throw InputError(fmt::format("cannot empty a file: {}", std::strerror(errno)));
}

std::string RollCall::second_program() const {
  const std::string names = read_file(fmt::format("/proc/self/fd/{}", file_), UINT32_MAX);
  const std::size_t end_of_first = names.find('\0');
  return end_of_first == std::string::npos ? "" : names.c_str() + end_of_first + 1;
}

void answer_roll_call(const std::string& name) {
  const std::string path = environment(roll_call_variable);
  // In a container, or once the command has gone, the path may lead to some other file.
  if (std::error_code error; !std::filesystem::read_symlink(path, error)
                                  .string()
                                  .starts_with(fmt::format("/memfd:{} ", roll_name)))
    return;
  const int roll = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (roll < 0) return;
  const ssize_t written = write(roll, name.c_str(), name.size() + 1);
  if (written > 0 && lseek(roll, 0, SEEK_CUR) != written) end_process();
  close(roll);
}

std::string second_program_reason(const std::string& second) {
  return fmt::format(
      "the script also runs \"{}\", and heddle can search only one program at a time. Give each "
      "its own heddle command, or build those that only help with an ordinary compiler.",
      second);
}

}  // namespace heddle::detail
