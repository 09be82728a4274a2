// Waiting for descriptors. Within a run, such a call is a sleep if it names none. If descriptors
// are not simulated it only looks, and may go on if something is ready.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <algorithm>

#include "plain/clocks.hpp"
#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"
#include "plain/sync/threads.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr timespec no_time{};

/// A null `timeout` stands for none.
template <class Look>
int sleep_or_look(const char* name, bool has_descriptors, const timespec* timeout, Look look) {
  const Expiry expiry = expiry_after(*this_thread, timeout);
  if (!expiry.is_valid) return through_errno(EINVAL);
  if (!has_descriptors && timeout != nullptr) return through_errno(sleep_thread(expiry));
  const int ready = look();
  if (ready == 0 && expiry.time > this_thread->run.now()) give_up(*Call(), name);
  return ready;
}

bool names_any(std::span<const pollfd> entries) {
  return std::ranges::any_of(entries, [](const pollfd& entry) { return entry.fd >= 0; });
}

int poll_for(pollfd* entries, nfds_t count, const timespec* timeout, const char* name) {
  const std::span all(entries, count);
  for (pollfd& entry : all) entry.revents = 0;
  return sleep_or_look(name, names_any(all), timeout,
                       [&] { return HEDDLE_REAL(poll)(entries, count, 0); });
}

std::optional<timespec> span_of_milliseconds(int timeout) {
  return timeout >= 0 ? std::optional(timespec_of(timeout * Nanos{1'000'000})) : std::nullopt;
}

bool names_any(const fd_set* set, int count) {
  for (int descriptor = 0; set != nullptr && descriptor < count; ++descriptor) {
    if (FD_ISSET(descriptor, set)) return true;
  }
  return false;
}

}  // namespace

extern "C" {

int poll(pollfd* entries, nfds_t count, int timeout) {
  if (!Call()) return HEDDLE_REAL(poll)(entries, count, timeout);
  if (timeout < 0 || names_any({entries, count})) {
    if (const auto ready =
            simulated(HEDDLE_LIBRARY_CALL, "poll", SYS_poll, entries, count, timeout))
      return static_cast<int>(*ready);
  }
  const std::optional<timespec> span = span_of_milliseconds(timeout);
  return poll_for(entries, count, span ? &*span : nullptr, "poll");
}

int ppoll(pollfd* entries, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  if (simulates_io() || !Call()) return HEDDLE_REAL(ppoll)(entries, count, timeout, mask);
  return poll_for(entries, count, timeout, "ppoll");
}

int pselect(int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* timeout,
            const sigset_t* mask) {
  if (!Call()) return HEDDLE_REAL(pselect)(count, in, out, errors, timeout, mask);
  const bool has_descriptors =
      count < 0 || names_any(in, count) || names_any(out, count) || names_any(errors, count);
  if (simulates_io() && (has_descriptors || timeout == nullptr || mask != nullptr))
    return HEDDLE_REAL(pselect)(count, in, out, errors, timeout, mask);
  return sleep_or_look("select", has_descriptors, timeout, [&] {
    return HEDDLE_REAL(pselect)(count, in, out, errors, &no_time, mask);
  });
}

int select(int count, fd_set* in, fd_set* out, fd_set* errors, timeval* timeout) {
  if (!Call()) return HEDDLE_REAL(select)(count, in, out, errors, timeout);
  if (timeout == nullptr) return pselect(count, in, out, errors, nullptr, nullptr);
  if (timeout->tv_sec < 0 || timeout->tv_usec < 0) return through_errno(EINVAL);
  // It takes any number of microseconds, and gives back the time that is left.
  const timespec span =
      timespec_of(saturating_add(to_nanos(std::chrono::seconds(timeout->tv_sec)),
                                 to_nanos(std::chrono::microseconds(timeout->tv_usec))));
  const Nanos end = expiry_after(*this_thread, &span).time;
  const int ready = pselect(count, in, out, errors, &span, nullptr);
  const timespec left = time_left(*this_thread, end);
  *timeout = {left.tv_sec, left.tv_nsec / 1000};
  return ready;
}

int epoll_pwait(int descriptor, epoll_event* events, int most, int timeout, const sigset_t* mask) {
  if (!Call()) return HEDDLE_REAL(epoll_pwait)(descriptor, events, most, timeout, mask);
  if (const auto ready = simulated(HEDDLE_LIBRARY_CALL, "epoll_wait", SYS_epoll_pwait, descriptor,
                                   events, most, timeout, mask))
    return static_cast<int>(*ready);
  const std::optional<timespec> span = span_of_milliseconds(timeout);
  return sleep_or_look("epoll_wait", true, span ? &*span : nullptr,
                       [&] { return HEDDLE_REAL(epoll_pwait)(descriptor, events, most, 0, mask); });
}

int epoll_wait(int descriptor, epoll_event* events, int most, int timeout) {
  return epoll_pwait(descriptor, events, most, timeout, nullptr);
}

}  // extern "C"
