#include "supervision/supervisor_link.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/descriptors.hpp"
#include "base/real_lock.hpp"
#include "check/settings.hpp"

namespace heddle::detail {

SupervisorLink* SupervisorLink::find() {
  // The descriptors can be taken over only once.
  static constinit SupervisorLink link;
  static constinit RealLock finding;
  const std::lock_guard lock(finding);
  if (link.heartbeat_ != nullptr) return &link;
  int memory = -1;
  // A program that this one starts inherits the variable, but not the descriptors.
  if (std::sscanf(environment(supervisor_variable).c_str(), "%d,%d", &link.socket_, &memory) != 2 ||
      fcntl(memory, F_GET_SEALS) != (F_SEAL_SEAL | F_SEAL_SHRINK))
    return nullptr;
  void* shared = mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (shared == MAP_FAILED) return nullptr;
  close(memory);
  fcntl(link.socket_, F_SETFD, FD_CLOEXEC);
  link.socket_ = moved_out_of_the_way(link.socket_);
  link.heartbeat_ = static_cast<Heartbeat*>(shared);
  return &link;
}

void SupervisorLink::send(const std::string& line) const {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) end_process();
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

// The command sends the next line only once this one is answered.
std::string SupervisorLink::receive() const {
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n')) {
    const ssize_t got = recv(socket_, buffer.data(), buffer.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) end_process();
    line.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return line;
}

void end_process() {
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace heddle::detail
