// Reading and writing descriptors. For a real one, the buffers are accesses, and a write happens
// before every later read of the same pipe, eventfd or file, or of any socket.
#include <fcntl.h>
#include <linux/kcmp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <optional>
#include <span>

#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"

namespace heddle::detail::plain {
namespace {

using std::size_t;

bool would_block(int descriptor, int flags) {
  const Call call;
  pollfd entry{descriptor, POLLIN, 0};
  return call && (flags & MSG_DONTWAIT) == 0 &&
         (raw_system_call(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK) == 0 &&
         raw_system_call(SYS_poll, &entry, 1, 0) == 0;
}

/// A real call that blocked would stop every thread. False, with `errno` set, if it is not to be
/// made.
bool await_input(const char* name, int descriptor, int flags = 0) {
  if (!would_block(descriptor, flags)) return true;
  if (!simulates_io())
    give_up(*Call(), std::string(name) + " on a descriptor with nothing to read");
  return through_errno(static_cast<int>(-os::await_real_input(name, descriptor))) == 0;
}

// No device has either number.
constexpr std::uint64_t any_socket = UINT64_MAX;
/// An eventfd or the like. They all share one inode, so each goes by its descriptor.
constexpr std::uint64_t without_inode = UINT64_MAX - 1;

std::optional<HappensBefore::Channel> channel_behind(int descriptor) {
  struct stat status {};
  const bool is_open = raw_system_call(SYS_fstat, descriptor, &status) == 0;
  if (!is_open || S_ISCHR(status.st_mode)) return std::nullopt;
  if (S_ISSOCK(status.st_mode)) return {{any_socket, 0}};
  if ((status.st_mode & S_IFMT) == 0) return {{without_inode, descriptor}};
  return {{status.st_dev, status.st_ino}};
}

/// False also where Linux will not say.
bool are_different_files(std::uint64_t one, std::uint64_t other) {
  const int error = errno;
  const long process = syscall(SYS_getpid);
  const bool differ =
      one != other && syscall(SYS_kcmp, process, process, KCMP_FILE, one, other) > 0;
  errno = error;
  return differ;
}

void release_to_readers(int descriptor) {
  const Call call;
  if (!call || call->memory.order.slots.size() == 1) return;
  if (const auto channel = channel_behind(descriptor)) {
    MemoryModel& memory = call->memory;
    call->release(memory.order.channels.try_emplace(*channel, memory.storage).first->second);
  }
}

void acquire_from_writers(int descriptor) {
  const Call call;
  if (!call || call->memory.order.channels.empty()) return;
  const auto channel = channel_behind(descriptor);
  if (!channel) return;
  const auto& channels = call->memory.order.channels;
  if (channel->first != without_inode) {
    if (const auto found = channels.find(*channel); found != channels.end())
      call->acquire(found->second);
    return;
  }
  // It may have been written through a duplicate.
  for (auto each = channels.lower_bound({without_inode, 0});
       each != channels.end() && each->first.first == without_inode; ++each) {
    if (!are_different_files(each->first.second, channel->second)) call->acquire(each->second);
  }
}

/// The buffers of a call. Until the call has succeeded, these may be bad pointers.
struct Buffers {
  Buffers(const void* buffer, size_t size) : only{const_cast<void*>(buffer), size} {}
  Buffers(const iovec* its_parts, int its_count)
      : parts(its_parts), count(static_cast<size_t>(its_count)) {}
  explicit Buffers(const msghdr* its_message) : message(its_message) {}

  void note(LibraryCall call, size_t size, Mode mode) const {
    for (const iovec& part : message != nullptr
                                 ? std::span<const iovec>(message->msg_iov, message->msg_iovlen)
                             : parts != nullptr ? std::span(parts, count)
                                                : std::span(&only, 1)) {
      const size_t used = std::min(size, part.iov_len);
      mode == Mode::write ? call.writes(part.iov_base, used) : call.reads(part.iov_base, used);
      size -= used;
    }
  }

  iovec only{};
  const iovec* parts = nullptr;
  size_t count = 0;
  const msghdr* message = nullptr;
};

ssize_t after_reading(LibraryCall call, int descriptor, const Buffers& buffers, ssize_t result) {
  if (!call || result < 0) return result;
  acquire_from_writers(descriptor);
  buffers.note(call, static_cast<size_t>(result), Mode::write);
  return result;
}

/// Another thread may run while the buffers are noted, and read what was written, so there is a
/// release before. The one after lets a reader have the buffers too.
ssize_t after_writing(LibraryCall call, int descriptor, const Buffers& buffers, ssize_t result) {
  if (!call || result < 0) return result;
  if (!this_thread->run.rules.extra_steps.racing_accesses.empty()) release_to_readers(descriptor);
  buffers.note(call, static_cast<size_t>(result), Mode::read);
  release_to_readers(descriptor);
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_AFTER_DESCRIPTOR(...) (int descriptor, __VA_ARGS__)
#define HEDDLE_WITH_DESCRIPTOR(...) (descriptor, __VA_ARGS__)
#define HEDDLE_IF_SIMULATED(type, name, number, ...)                                             \
  if (const auto result = simulated(HEDDLE_LIBRARY_CALL, name, number, descriptor, __VA_ARGS__)) \
  return static_cast<type>(*result)
#define HEDDLE_SPREAD(...) __VA_ARGS__
#define HEDDLE_READS(name, symbol, parameters, arguments, buffers, before)           \
  HEDDLE_REPLACE_SYMBOL(ssize_t, name, symbol, HEDDLE_AFTER_DESCRIPTOR parameters) { \
    before;                                                                          \
    return after_reading(HEDDLE_LIBRARY_CALL, descriptor, Buffers buffers,           \
                         real_##name() HEDDLE_WITH_DESCRIPTOR arguments);            \
  }
#define HEDDLE_BEFORE_READING(name, number, arguments, flags)          \
  HEDDLE_IF_SIMULATED(ssize_t, name, number, HEDDLE_SPREAD arguments); \
  if (!await_input(name, descriptor, flags)) return -1
#define HEDDLE_READS_STREAM(name, number, parameters, arguments, buffers, flags) \
  HEDDLE_READS(name, #name, parameters, arguments, buffers,                      \
               HEDDLE_BEFORE_READING(#name, number, arguments, flags))
#define HEDDLE_WRITES(name, parameters, arguments, buffers, before)                 \
  HEDDLE_REPLACE_SYMBOL(ssize_t, name, #name, HEDDLE_AFTER_DESCRIPTOR parameters) { \
    before;                                                                         \
    return after_writing(HEDDLE_LIBRARY_CALL, descriptor, Buffers buffers,          \
                         real_##name() HEDDLE_WITH_DESCRIPTOR arguments);           \
  }
#define HEDDLE_WRITES_STREAM(name, number, parameters, arguments, buffers) \
  HEDDLE_WRITES(name, parameters, arguments, buffers,                      \
                HEDDLE_IF_SIMULATED(ssize_t, #name, number, HEDDLE_SPREAD arguments))
#define HEDDLE_IF_PRIVATE(name, number) \
  if (has_private_files()) HEDDLE_IF_SIMULATED(ssize_t, #name, SYS_##number, buffer, count, offset)
#define HEDDLE_AT_OFFSET(reading, writing, read_call, write_call, Buffer, Count)                \
  HEDDLE_READS(reading, #reading, (Buffer * buffer, Count count, off_t offset),                 \
               (buffer, count, offset), (buffer, count), HEDDLE_IF_PRIVATE(reading, read_call)) \
  HEDDLE_WRITES(writing, (Buffer * buffer, Count count, off_t offset), (buffer, count, offset), \
                (buffer, count), HEDDLE_IF_PRIVATE(writing, write_call))
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_READS_STREAM(read, SYS_read, (void* buffer, size_t size), (buffer, size), (buffer, size), 0)
HEDDLE_READS_STREAM(readv, SYS_readv, (const iovec* parts, int count), (parts, count),
                    (parts, count), 0)
HEDDLE_READS_STREAM(recv, SYS_recvfrom, (void* buffer, size_t size, int flags),
                    (buffer, size, flags), (buffer, size), flags)
HEDDLE_READS_STREAM(recvfrom, SYS_recvfrom,
                    (void* buffer, size_t size, int flags, sockaddr* from, socklen_t* length),
                    (buffer, size, flags, from, length), (buffer, size), flags)
HEDDLE_READS_STREAM(recvmsg, SYS_recvmsg, (msghdr * message, int flags), (message, flags),
                    (message), flags)
// The real ones abort if there is too little room.
HEDDLE_READS(
    read_chk, "__read_chk", (void* buffer, size_t size, size_t room), (buffer, size, room),
    (buffer, size),
    if (size <= room) { HEDDLE_BEFORE_READING("read", SYS_read, (buffer, size), 0); })
HEDDLE_READS(
    recv_chk, "__recv_chk", (void* buffer, size_t size, size_t room, int flags),
    (buffer, size, room, flags), (buffer, size), if (size <= room) {
      HEDDLE_BEFORE_READING("recv", SYS_recvfrom, (buffer, size, flags), flags);
    })

HEDDLE_WRITES_STREAM(write, SYS_write, (const void* buffer, size_t size), (buffer, size),
                     (buffer, size))
HEDDLE_WRITES_STREAM(writev, SYS_writev, (const iovec* parts, int count), (parts, count),
                     (parts, count))
HEDDLE_WRITES_STREAM(send, SYS_sendto, (const void* buffer, size_t size, int flags),
                     (buffer, size, flags), (buffer, size))
HEDDLE_WRITES_STREAM(sendto, SYS_sendto,
                     (const void* buffer, size_t size, int flags, const sockaddr* to,
                      socklen_t length),
                     (buffer, size, flags, to, length), (buffer, size))
HEDDLE_WRITES_STREAM(sendmsg, SYS_sendmsg, (const msghdr* message, int flags), (message, flags),
                     (message))

HEDDLE_AT_OFFSET(pread, pwrite, pread64, pwrite64, const void, size_t)
HEDDLE_AT_OFFSET(pread64, pwrite64, pread64, pwrite64, const void, size_t)
HEDDLE_AT_OFFSET(preadv, pwritev, preadv, pwritev, const iovec, int)
HEDDLE_AT_OFFSET(preadv64, pwritev64, preadv, pwritev, const iovec, int)

HEDDLE_REPLACE(int, eventfd_read, (int descriptor, eventfd_t* value)) {
  if (const auto result =
          simulated(HEDDLE_LIBRARY_CALL, "read", SYS_read, descriptor, value, sizeof *value))
    return *result == sizeof *value ? 0 : -1;
  if (!await_input("eventfd_read", descriptor)) return -1;
  const int result = real_eventfd_read()(descriptor, value);
  if (result == 0)
    after_reading(HEDDLE_LIBRARY_CALL, descriptor, {value, sizeof *value}, sizeof *value);
  return result;
}

HEDDLE_REPLACE(int, eventfd_write, (int descriptor, eventfd_t value)) {
  if (const auto result =
          simulated(HEDDLE_LIBRARY_CALL, "write", SYS_write, descriptor, &value, sizeof value))
    return *result == sizeof value ? 0 : -1;
  release_to_readers(descriptor);
  return real_eventfd_write()(descriptor, value);
}

HEDDLE_REPLACE(int, sendmmsg, (int descriptor, mmsghdr* messages, unsigned count, int flags)) {
  HEDDLE_IF_SIMULATED(int, "sendmmsg", SYS_sendmmsg, messages, count, flags);
  const int sent = real_sendmmsg()(descriptor, messages, count, flags);
  for (int index = 0; index < sent; ++index) {
    after_writing(HEDDLE_LIBRARY_CALL, descriptor, Buffers(&messages[index].msg_hdr),
                  messages[index].msg_len);
  }
  return sent;
}

HEDDLE_REPLACE(int, recvmmsg,
               (int descriptor, mmsghdr* messages, unsigned count, int flags, timespec* timeout)) {
  HEDDLE_IF_SIMULATED(int, "recvmmsg", SYS_recvmmsg, messages, count, flags);
  if (!await_input("recvmmsg", descriptor, flags)) return -1;
  const int received = real_recvmmsg()(descriptor, messages, count, flags, timeout);
  for (int index = 0; index < received; ++index) {
    after_reading(HEDDLE_LIBRARY_CALL, descriptor, Buffers(&messages[index].msg_hdr),
                  messages[index].msg_len);
  }
  return received;
}

HEDDLE_REPLACE(int, socket, (int family, int type, int protocol)) {
  const auto made = simulated(HEDDLE_LIBRARY_CALL, "socket", SYS_socket, family, type, protocol);
  return made ? static_cast<int>(*made) : real_socket()(family, type, protocol);
}

HEDDLE_REPLACE(int, accept4, (int descriptor, sockaddr* from, socklen_t* length, int flags)) {
  HEDDLE_IF_SIMULATED(int, "accept", SYS_accept4, from, length, flags);
  if (!await_input("accept", descriptor)) return -1;
  return real_accept4()(descriptor, from, length, flags);
}

HEDDLE_REPLACE(int, accept, (int descriptor, sockaddr* from, socklen_t* length)) {
  HEDDLE_IF_SIMULATED(int, "accept", SYS_accept, from, length);
  if (!await_input("accept", descriptor)) return -1;
  return real_accept()(descriptor, from, length);
}

}  // namespace heddle::detail::plain
