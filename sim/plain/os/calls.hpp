// The simulated system calls, with the arguments that Linux gives them. They translate, and leave
// the meaning to the files. One whose second parameter is a file gets that of its first argument,
// and its first step has been taken; the others take it themselves, or give `pass_on`.
#pragma once

#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>

#include <climits>

#include "plain/os/machine.hpp"
#include "plain/os/socket.hpp"

namespace heddle::detail::plain::os {

/// A file with the descriptor that a call has named it by.
struct Descriptor {
  int number;
  File& file;
};

namespace calls {

// descriptor_calls.cpp
long read(SystemCall&, File&, void* buffer, std::size_t size);
long write(SystemCall&, File&, void* buffer, std::size_t size);
long readv(SystemCall&, File&, const iovec* parts, unsigned count);
long writev(SystemCall&, File&, const iovec* parts, unsigned count);
long preadv2(SystemCall&, File&, const iovec* parts, unsigned count, off_t offset, long, int flags);
long pwritev2(SystemCall&, File&, const iovec* parts, unsigned count, off_t offset, long,
              int flags);
long close(SystemCall&, Descriptor);
long close_range(SystemCall&, unsigned first, unsigned last, unsigned flags);
long dup(SystemCall&, File&);
long dup2(SystemCall&, Descriptor, int target);
long dup3(SystemCall&, Descriptor, int target, int flags);
long fcntl(SystemCall&, Descriptor, int command, long argument);
long ioctl(SystemCall&, Descriptor, unsigned request, int* argument);
long pipe(SystemCall&, int* ends);
long pipe2(SystemCall&, int* ends, int flags);
long eventfd(SystemCall&, unsigned initial);
long eventfd2(SystemCall&, unsigned initial, int flags);
long timerfd_create(SystemCall&, clockid_t clock, int flags);
long timerfd_settime(SystemCall&, File&, int flags, const itimerspec* setting, itimerspec* old);
long timerfd_gettime(SystemCall&, File&, itimerspec* setting);

// copying_calls.cpp
long sendfile(SystemCall&, int target, int source, off_t* offset, std::size_t count);
long splice(SystemCall&, int source, off_t* source_offset, int target, off_t* target_offset,
            std::size_t count, unsigned flags);
long tee(SystemCall&, int source, int target, std::size_t count, unsigned flags);
long vmsplice(SystemCall&, File&, const iovec* parts, unsigned count);

// path_calls.cpp
/// For the paths that stand for a descriptor, such as /dev/fd/3.
long openat(SystemCall&, int folder, const char* path, int flags);
long open(SystemCall&, const char* path, int flags);
long fstat(SystemCall&, File&, struct stat* status);
long stat(SystemCall&, const char* path, struct stat* status);
long newfstatat(SystemCall&, int folder, const char* path, struct stat* status, int flags);
long statx(SystemCall&, int folder, const char* path, int flags, unsigned, struct statx* status);
long unlink(SystemCall&, const char* path);
long unlinkat(SystemCall&, int folder, const char* path, int flags);
/// `access`, `chmod` and their kin, which succeed on the file of a socket.
long touch_path(SystemCall&, const char* path);
long touch_path_at(SystemCall&, int folder, const char* path);

// waiting_calls.cpp
long poll(SystemCall&, pollfd* entries, unsigned count, int milliseconds);
long ppoll(SystemCall&, pollfd* entries, unsigned count, timespec* timeout,
           const std::uint64_t* mask);
long select(SystemCall&, int count, fd_set* in, fd_set* out, fd_set* special, timeval* timeout);
long pselect6(SystemCall&, int count, fd_set* in, fd_set* out, fd_set* special, timespec* timeout,
              const std::uint64_t* const* mask);
long epoll_create(SystemCall&, int size);
long epoll_create1(SystemCall&, int flags);
long epoll_ctl(SystemCall&, int poller, int operation, int target, const epoll_event* event);
long epoll_wait(SystemCall&, int poller, epoll_event* events, int most, int milliseconds);
long epoll_pwait(SystemCall&, int poller, epoll_event* events, int most, int milliseconds,
                 const std::uint64_t* mask);
long epoll_pwait2(SystemCall&, int poller, epoll_event* events, int most, const timespec* timeout,
                  const std::uint64_t* mask);
/// Waits until a real descriptor can be read, and gives 0 or why not.
long await_real(SystemCall&, int descriptor, Nanos deadline);

// socket_calls.cpp
long socket(SystemCall&, int family, int type, int protocol);
long socketpair(SystemCall&, int family, int type, int protocol, int* ends);
long bind(SystemCall&, Socket&, const sockaddr* address, socklen_t length);
long listen(SystemCall&, Socket&, int backlog);
long accept(SystemCall&, Socket&, sockaddr* address, socklen_t* length);
long accept4(SystemCall&, Socket&, sockaddr* address, socklen_t* length, int flags);
long connect(SystemCall&, Socket&, const sockaddr* address, socklen_t length);
long shutdown(SystemCall&, Socket&, int how);
long getsockname(SystemCall&, Socket&, sockaddr* address, socklen_t* length);
long getpeername(SystemCall&, Socket&, sockaddr* address, socklen_t* length);
long setsockopt(SystemCall&, Socket&, int level, int name, const void* value, socklen_t length);
long getsockopt(SystemCall&, Socket&, int level, int name, void* value, socklen_t* length);
long sendto(SystemCall&, Socket&, void* buffer, std::size_t size, int flags, sockaddr* to,
            socklen_t length);
long recvfrom(SystemCall&, Socket&, void* buffer, std::size_t size, int flags, sockaddr* from,
              socklen_t* length);
long sendmsg(SystemCall&, Socket&, const msghdr* header, int flags);
long recvmsg(SystemCall&, Socket&, msghdr* header, int flags);
long sendmmsg(SystemCall&, Socket&, mmsghdr* headers, unsigned count, int flags);
long recvmmsg(SystemCall&, Socket&, mmsghdr* headers, unsigned count, int flags);

// signal_calls.cpp
long kill(SystemCall&, pid_t process, int number);
long tkill(SystemCall&, pid_t thread, int number);
long tgkill(SystemCall&, pid_t process, pid_t thread, int number);
long rt_sigqueueinfo(SystemCall&, pid_t process, int number, const siginfo_t* info);
long rt_tgsigqueueinfo(SystemCall&, pid_t process, pid_t thread, int number, const siginfo_t* info);
long rt_sigpending(SystemCall&, std::uint64_t* set);
long rt_sigtimedwait(SystemCall&, const std::uint64_t* set, siginfo_t* info,
                     const timespec* timeout);
long rt_sigsuspend(SystemCall&, const std::uint64_t* mask);
long pause(SystemCall&);
long signalfd(SystemCall&, int descriptor, const std::uint64_t* set);
long signalfd4(SystemCall&, int descriptor, const std::uint64_t* set, std::size_t, int flags);
long alarm(SystemCall&, unsigned seconds);
long setitimer(SystemCall&, int which, const itimerval* setting, itimerval* old);
long getitimer(SystemCall&, int which, itimerval* setting);
long timer_create(SystemCall&, clockid_t clock, const sigevent* event, int* id);
long timer_settime(SystemCall&, int id, int flags, const itimerspec* setting, itimerspec* old);
long timer_gettime(SystemCall&, int id, itimerspec* setting);
long timer_getoverrun(SystemCall&, int id);
long timer_delete(SystemCall&, int id);

}  // namespace calls

/// Fills in what `statx` gives, and gives 0 or `-EFAULT`.
long extend_status(const struct stat& plain, struct statx* status);

/// Checks the buffers of a read or a write, has `move` use them, and tells the story.
template <class Move>
long move_bytes(SystemCall& call, const File& file, const iovec* parts, unsigned count, bool writes,
                Move move) {
  if (count > IOV_MAX) return -EINVAL;
  if (parts == nullptr && count != 0) return -EFAULT;
  Buffers buffers({parts, count}, call.caller);
  if (const long refusal = buffers.check(); refusal != 0) return refusal;
  const long result = move(buffers);
  if (file.type() != 0) call.tell_bytes(buffers);
  if (result == 0 && !writes) call.tell([] { return "-> end of input"; });
  call.only_looked = result == 0;
  return result;
}

/// Gives the calling thread `mask` until the call has ended. Null changes nothing.
void use_mask_for_call(SystemCall& call, const std::uint64_t* mask);

}  // namespace heddle::detail::plain::os
