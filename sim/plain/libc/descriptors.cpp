// Reading real descriptors.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "plain/real.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail::plain;

namespace {

void refuse_unless_ready(const char* name, int descriptor, int flags = 0) {
  const Call call;
  if (!call || (flags & MSG_DONTWAIT) != 0 || (fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0)
    return;
  pollfd entry{descriptor, POLLIN, 0};
  if (HEDDLE_REAL(poll)(&entry, 1, 0) == 0)
    give_up(*call, std::string(name) + " on a descriptor with nothing to read");
}

}  // namespace

extern "C" {

ssize_t read(int descriptor, void* buffer, std::size_t size) {
  refuse_unless_ready("read", descriptor);
  return HEDDLE_REAL(read)(descriptor, buffer, size);
}

ssize_t readv(int descriptor, const iovec* parts, int count) {
  refuse_unless_ready("readv", descriptor);
  return HEDDLE_REAL(readv)(descriptor, parts, count);
}

ssize_t recv(int descriptor, void* buffer, std::size_t size, int flags) {
  refuse_unless_ready("recv", descriptor, flags);
  return HEDDLE_REAL(recv)(descriptor, buffer, size, flags);
}

ssize_t recvfrom(int descriptor, void* buffer, std::size_t size, int flags, sockaddr* from,
                 socklen_t* length) {
  refuse_unless_ready("recvfrom", descriptor, flags);
  return HEDDLE_REAL(recvfrom)(descriptor, buffer, size, flags, from, length);
}

ssize_t recvmsg(int descriptor, msghdr* message, int flags) {
  refuse_unless_ready("recvmsg", descriptor, flags);
  return HEDDLE_REAL(recvmsg)(descriptor, message, flags);
}

int accept4(int descriptor, sockaddr* from, socklen_t* length, int flags) {
  refuse_unless_ready("accept", descriptor);
  return HEDDLE_REAL(accept4)(descriptor, from, length, flags);
}

int accept(int descriptor, sockaddr* from, socklen_t* length) {
  return accept4(descriptor, from, length, 0);
}

}  // extern "C"
