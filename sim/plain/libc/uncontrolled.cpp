// Calls that would block, or act, outside heddle's control. The watchdog catches the rarer ones.
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <threads.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "plain/real.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail::plain;

namespace {

void refuse(const char* name) {
  if (const Call call; call) give_up(*call, name);
}

/// Within a run, a wait for descriptors only looks. It may go on if something is ready.
template <class Look>
int only_look(const char* name, bool would_wait, Look look) {
  const int ready = look();
  if (ready == 0 && would_wait) refuse(name);
  return ready;
}

template <class Time>
bool waits(const Time* timeout) {
  if (timeout == nullptr) return true;
  const auto [whole, part] = *timeout;
  return whole != 0 || part != 0;
}

constexpr timespec no_time{};

}  // namespace

extern "C" {

int poll(pollfd* entries, nfds_t count, int timeout) {
  if (!Call()) return HEDDLE_REAL(poll)(entries, count, timeout);
  if (count == 0 && timeout >= 0) return usleep(static_cast<useconds_t>(timeout) * 1000);
  return only_look("poll", timeout != 0, [&] { return HEDDLE_REAL(poll)(entries, count, 0); });
}

int ppoll(pollfd* entries, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  if (!Call()) return HEDDLE_REAL(ppoll)(entries, count, timeout, mask);
  return only_look("ppoll", waits(timeout),
                   [&] { return HEDDLE_REAL(ppoll)(entries, count, &no_time, mask); });
}

int pselect(int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* timeout,
            const sigset_t* mask) {
  if (!Call()) return HEDDLE_REAL(pselect)(count, in, out, errors, timeout, mask);
  if (count == 0 && timeout != nullptr) return nanosleep(timeout, nullptr);
  return only_look("select", waits(timeout),
                   [&] { return HEDDLE_REAL(pselect)(count, in, out, errors, &no_time, mask); });
}

int select(int count, fd_set* in, fd_set* out, fd_set* errors, timeval* timeout) {
  if (!Call()) return HEDDLE_REAL(select)(count, in, out, errors, timeout);
  const timespec span =
      timeout != nullptr ? timespec{timeout->tv_sec, timeout->tv_usec * 1000} : no_time;
  return pselect(count, in, out, errors, timeout != nullptr ? &span : nullptr, nullptr);
}

int epoll_pwait(int descriptor, epoll_event* events, int most, int timeout, const sigset_t* mask) {
  if (!Call()) return HEDDLE_REAL(epoll_pwait)(descriptor, events, most, timeout, mask);
  return only_look("epoll_wait", timeout != 0,
                   [&] { return HEDDLE_REAL(epoll_pwait)(descriptor, events, most, 0, mask); });
}

int epoll_wait(int descriptor, epoll_event* events, int most, int timeout) {
  return epoll_pwait(descriptor, events, most, timeout, nullptr);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_REFUSED(result, name, parameters, arguments) \
  result name parameters {                                  \
    refuse(#name);                                          \
    return HEDDLE_REAL(name) arguments;                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HEDDLE_REFUSED(pid_t, fork, () noexcept, ())
HEDDLE_REFUSED(int, system, (const char* command), (command))
HEDDLE_REFUSED(std::FILE*, popen, (const char* command, const char* mode), (command, mode))
HEDDLE_REFUSED(int, connect, (int descriptor, const sockaddr* to, socklen_t length), (descriptor, to, length))
HEDDLE_REFUSED(int, pause, (), ())
HEDDLE_REFUSED(int, sigwait, (const sigset_t* set, int* number), (set, number))
HEDDLE_REFUSED(int, sigwaitinfo, (const sigset_t* set, siginfo_t* info), (set, info))
HEDDLE_REFUSED(int, sigtimedwait, (const sigset_t* set, siginfo_t* info, const timespec* span), (set, info, span))
HEDDLE_REFUSED(int, sigsuspend, (const sigset_t* set), (set))
HEDDLE_REFUSED(int, pthread_cancel, (pthread_t id), (id))
HEDDLE_REFUSED(int, pthread_kill, (pthread_t id, int number) noexcept, (id, number))
HEDDLE_REFUSED(int, thrd_create, (thrd_t* id, thrd_start_t routine, void* argument), (id, routine, argument))
HEDDLE_REFUSED(int, posix_spawn,
               (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* variables),
               (id, path, actions, attributes, words, variables))
HEDDLE_REFUSED(int, posix_spawnp,
               (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* variables),
               (id, path, actions, attributes, words, variables))
// clang-format on

// A real vfork cannot return through a wrapper.
pid_t vfork() noexcept { return fork(); }

}  // extern "C"
