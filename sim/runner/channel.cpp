#include "runner/channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "base/descriptors.hpp"
#include "kernel/no_verdict.hpp"

namespace heddle::detail {
namespace {

ino_t inode_of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

void write_whole(int descriptor, std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) return;
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

}  // namespace

Channel::Channel() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  receiving_end_ = moved_out_of_the_way(ends[0]);
  sending_end_ = moved_out_of_the_way(ends[1]);
  inode_ = inode_of(sending_end_);
}

Channel::~Channel() {
  close(receiving_end_);
  if (sending_end_ >= 0) close_sending_end();
}

void Channel::close_sending_end() { close(std::exchange(sending_end_, -1)); }

void Channel::send(Kind kind, std::string_view bytes) {
  const int programs_error = errno;
  // Either end of a pipe can be opened anew through the other.
  const bool reopens = inode_of(sending_end_) != inode_;
  int descriptor = sending_end_;
  if (reopens) {
    std::array<char, 64> path{};
    fmt::format_to_n(path.data(), path.size() - 1, "/proc/{}/fd/{}", getppid(), receiving_end_);
    descriptor = open(path.data(), O_WRONLY);
  }
  // A short message goes in one write, and a long one without being copied.
  const Header header{kind, bytes.size()};
  std::array<char, 4096> start;
  std::memcpy(start.data(), &header, sizeof header);
  const std::size_t copied = bytes.copy(start.data() + sizeof header, start.size() - sizeof header);
  writing_to_parent = true;
  write_whole(descriptor, {start.data(), sizeof header + copied});
  write_whole(descriptor, bytes.substr(copied));
  writing_to_parent = false;
  // The program must get the same numbers for its descriptors whether or not anything was sent.
  if (reopens) close(descriptor);
  errno = programs_error;
}

bool Channel::wait(std::chrono::milliseconds timeout) {
  pollfd entry{receiving_end_, POLLIN, 0};
  if (poll(&entry, 1, static_cast<int>(timeout.count())) <= 0) return false;
  std::array<char, 1 << 16> buffer;
  const ssize_t got = read(receiving_end_, buffer.data(), buffer.size());
  if (got <= 0) {
    // The child is ending, or has closed its end for now. `poll` no longer waits in either case.
    constexpr useconds_t pause = 100;
    if (timeout.count() != 0) usleep(pause);
    return false;
  }
  received_.erase(0, std::exchange(taken_, 0));
  received_.append(buffer.data(), static_cast<std::size_t>(got));
  return true;
}

std::optional<Channel::Message> Channel::receive() {
  const std::string_view rest = std::string_view(received_).substr(taken_);
  Header header{};
  if (rest.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, rest.data(), sizeof header);
  if (rest.size() - sizeof header < header.size) {
    // A damaged header may name any size.
    constexpr std::size_t most_reserved = std::size_t{64} << 20;
    received_.reserve(taken_ + sizeof header + std::min<std::size_t>(header.size, most_reserved));
    return std::nullopt;
  }
  taken_ += sizeof header + header.size;
  return Message{header.kind, rest.substr(sizeof header, header.size)};
}

}  // namespace heddle::detail
