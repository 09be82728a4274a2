#include "runner/output_capture.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/descriptors.hpp"

namespace heddle::detail {
namespace {

[[noreturn]] void throw_output_error() {
  throw std::system_error(errno, std::generic_category(), "cannot keep the program's output");
}

}  // namespace

OutputCapture::OutputCapture()
    : file_(moved_out_of_the_way(memfd_create("heddle-output", MFD_CLOEXEC))),
      null_device_(moved_out_of_the_way(open("/dev/null", O_RDWR | O_CLOEXEC))) {
  if (file_ < 0 || null_device_ < 0) throw_output_error();
}

OutputCapture::~OutputCapture() {
  close(file_);
  close(null_device_);
}

void OutputCapture::redirect(bool keeps_output) const {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    dup2(keeps_output ? file_ : null_device_, stream);
}

void OutputCapture::clear() const {
  if (ftruncate(file_, 0) != 0 || lseek(file_, 0, SEEK_SET) != 0) throw_output_error();
}

std::string OutputCapture::text() const {
  constexpr off_t most = off_t{1} << 20;
  const off_t size = lseek(file_, 0, SEEK_END);
  std::string text(static_cast<std::size_t>(std::clamp<off_t>(size, 0, most)), '\0');
  const ssize_t got = pread(file_, text.data(), text.size(), size - std::ssize(text));
  return got == std::ssize(text) ? text : "";
}

}  // namespace heddle::detail
