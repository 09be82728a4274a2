// `poll`, `select` and `epoll`.
#include <fmt/format.h>

#include "plain/os/calls.hpp"
#include "plain/os/epoll.hpp"
#include "plain/os/real_file.hpp"

namespace heddle::detail::plain::os {

namespace {

constexpr Nanos millisecond = 1'000'000;

Nanos deadline_in(const SystemCall& call, int milliseconds) {
  return milliseconds < 0 ? never : time_after(call.self, milliseconds * millisecond);
}

/// Sets each `revents`, and gives how many are not 0. Of an entry's events, only those that are
/// `always` reported come unasked.
long look_at(SystemCall& call, std::span<pollfd> entries, Events always) {
  constexpr long most_told = 4;
  long ready = 0;
  for (pollfd& entry : entries) {
    File* file = call.machine.descriptors.find(entry.fd);
    const Events events = entry.fd < 0      ? 0
                          : file != nullptr ? file->readiness()
                                            : real_readiness(entry.fd);
    entry.revents =
        static_cast<short>(events & (static_cast<std::uint16_t>(entry.events) | always | POLLNVAL));
    if (entry.revents == 0) continue;
    ++ready;
    if (file == nullptr) continue;
    call.self.acquire(file->order);
    if (ready <= most_told)
      call.tell(
          [&] { return fmt::format("{} {} is ready", ready == 1 ? "->" : "and", file->label()); });
  }
  return ready;
}

long poll_until(SystemCall& call, std::span<pollfd> entries, Nanos deadline, Events always) {
  call.only_looked = true;
  long ready = look_at(call, entries, always);
  if (ready != 0) return ready;
  Waiter waiter;
  for (const pollfd& entry : entries) {
    if (File* file = call.machine.descriptors.find(entry.fd)) {
      file->last_user = &call.self.task;
      waiter.watch(*file, static_cast<std::uint16_t>(entry.events));
    } else {
      waiter.watches_real_file |= entry.fd >= 0;
    }
  }
  while (ready == 0) {
    if (const long stop = call.wait(waiter, deadline); stop != 0)
      return stop == -ETIMEDOUT ? 0 : -EINTR;
    ready = look_at(call, entries, always);
  }
  return ready;
}

/// Calls `wait` with the deadline, and leaves in `timeout` the time that is left.
template <class Wait>
long with_timeout(SystemCall& call, timespec* timeout, const std::uint64_t* mask, Wait wait) {
  call.begin();
  const Expiry expiry = expiry_after(call.self, timeout);
  if (!expiry.is_valid) return -EINVAL;
  use_mask_for_call(call, mask);
  const long result = wait(expiry.time);
  if (timeout != nullptr) *timeout = time_left(call.self, expiry.time);
  return result;
}

/// A set of `select`, which may be longer than `fd_set`.
class DescriptorSet {
 public:
  DescriptorSet(fd_set* set, Events its_events)
      : events(its_events), words_(reinterpret_cast<std::uint64_t*>(set)) {}
  [[nodiscard]] bool has(int number) const {
    return words_ != nullptr && (words_[number / 64] >> number % 64 & 1) != 0;
  }
  void remove(int number) const { words_[number / 64] &= ~(std::uint64_t{1} << number % 64); }

  Events events;

 private:
  std::uint64_t* words_;
};

long select_until(SystemCall& call, int count, std::span<const DescriptorSet> sets,
                  Nanos deadline) {
  if (count < 0) return -EINVAL;
  Vector<pollfd> entries;
  for (int number = 0, end = static_cast<int>(std::min<long>(
                           count, std::max(call.machine.descriptors.end(), FD_SETSIZE)));
       number < end; ++number) {
    Events wanted = 0;
    for (const DescriptorSet& set : sets) wanted |= set.has(number) ? set.events : 0;
    if (wanted != 0) entries.push_back({number, static_cast<short>(wanted), 0});
  }
  if (const long result = poll_until(call, entries, deadline, 0); result < 0) return result;
  if (std::ranges::any_of(entries,
                          [](const pollfd& entry) { return (entry.revents & POLLNVAL) != 0; }))
    return -EBADF;
  long ready = 0;
  for (const pollfd& entry : entries) {
    for (const DescriptorSet& set : sets) {
      if (set.has(entry.fd) && (static_cast<Events>(entry.revents) & set.events) == 0)
        set.remove(entry.fd);
      ready += set.has(entry.fd) ? 1 : 0;
    }
  }
  return ready;
}

long wait_for_events(SystemCall& call, int poller, epoll_event* events, int most, Nanos deadline) {
  File* file = call.machine.descriptors.find(poller);
  if (most <= 0) return -EINVAL;
  if (events == nullptr) return -EFAULT;
  for (long ready = 0; file == nullptr;) {
    ready = raw_system_call(SYS_epoll_wait, poller, events, most, 0);
    if (ready != 0) return ready;
    if (const long stop = calls::await_real(call, poller, deadline); stop != 0)
      return stop == -ETIMEDOUT ? 0 : stop;
  }
  const auto epoll = std::dynamic_pointer_cast<Epoll>(file->shared_from_this());
  if (!epoll) return -EINVAL;
  call.concerns(*epoll);
  return epoll->wait(call, {events, static_cast<std::size_t>(most)}, deadline);
}

/// Linux refuses files that are always ready.
long check_real_target(int target) {
  epoll_event event{};
  const long trial = raw_system_call(SYS_epoll_create1, EPOLL_CLOEXEC);
  const long result = raw_system_call(SYS_epoll_ctl, trial, EPOLL_CTL_ADD, target, &event);
  raw_system_call(SYS_close, trial);
  return result;
}

}  // namespace

long calls::await_real(SystemCall& call, int descriptor, Nanos deadline) {
  pollfd entry{descriptor, POLLIN, 0};
  const long ready = poll_until(call, {&entry, 1}, deadline, always_reported);
  return ready == 0 ? -ETIMEDOUT : std::min(ready, 0L);
}

long calls::poll(SystemCall& call, pollfd* entries, unsigned count, int milliseconds) {
  timespec timeout = timespec_of(milliseconds * millisecond);
  return ppoll(call, entries, count, milliseconds >= 0 ? &timeout : nullptr, nullptr);
}

long calls::ppoll(SystemCall& call, pollfd* entries, unsigned count, timespec* timeout,
                  const std::uint64_t* mask) {
  if (entries == nullptr && count != 0) return -EFAULT;
  return with_timeout(call, timeout, mask, [&](Nanos deadline) {
    return poll_until(call, {entries, count}, deadline, always_reported);
  });
}

long calls::select(SystemCall& call, int count, fd_set* in, fd_set* out, fd_set* special,
                   timeval* timeout) {
  if (timeout == nullptr) return pselect6(call, count, in, out, special, nullptr, nullptr);
  timespec span{timeout->tv_sec + timeout->tv_usec / 1'000'000,
                timeout->tv_usec % 1'000'000 * 1000};
  const long result = pselect6(call, count, in, out, special, &span, nullptr);
  *timeout = {span.tv_sec, span.tv_nsec / 1000};
  return result;
}

long calls::pselect6(SystemCall& call, int count, fd_set* in, fd_set* out, fd_set* special,
                     timespec* timeout, const std::uint64_t* const* mask) {
  const std::array sets{DescriptorSet(in, readable | POLLHUP | POLLERR),
                        DescriptorSet(out, writable | POLLERR), DescriptorSet(special, POLLPRI)};
  return with_timeout(call, timeout, mask != nullptr ? *mask : nullptr,
                      [&](Nanos deadline) { return select_until(call, count, sets, deadline); });
}

long calls::epoll_create(SystemCall& call, int size) {
  return size <= 0 ? -EINVAL : epoll_create1(call, 0);
}

long calls::epoll_create1(SystemCall& call, int flags) {
  if ((flags & ~EPOLL_CLOEXEC) != 0) return -EINVAL;
  call.begin();
  return call.machine.descriptors.add(make<Epoll>(), flags);
}

long calls::epoll_ctl(SystemCall& call, int poller, int operation, int target,
                      const epoll_event* event) {
  DescriptorTable& table = call.machine.descriptors;
  if (table.find(poller) == nullptr && table.find(target) == nullptr) return pass_on;
  call.begin();
  if (event == nullptr && operation != EPOLL_CTL_DEL) return -EFAULT;
  if (table.find(poller) == nullptr) {
    if (!is_really_open(poller)) return -EBADF;
    call.refuse("on an epoll that was made outside the check");
  }
  File* file = table.find(target);
  if (file == nullptr) {
    file = table.real_file(target);
    if (const long refusal = file != nullptr ? check_real_target(target) : -EBADF; refusal != 0)
      return refusal;
  }
  if (file->type() == S_IFREG || file->type() == S_IFDIR) return -EPERM;
  auto* epoll = dynamic_cast<Epoll*>(table.find(poller));
  if (epoll == nullptr) return -EINVAL;
  call.concerns(*file);
  call.tell([&] {
    return operation == EPOLL_CTL_ADD   ? "adds it"
           : operation == EPOLL_CTL_DEL ? "removes it"
                                        : "changes it";
  });
  return epoll->control(operation, target, *file, event);
}

long calls::epoll_wait(SystemCall& call, int poller, epoll_event* events, int most,
                       int milliseconds) {
  return epoll_pwait(call, poller, events, most, milliseconds, nullptr);
}

long calls::epoll_pwait(SystemCall& call, int poller, epoll_event* events, int most,
                        int milliseconds, const std::uint64_t* mask) {
  call.begin();
  use_mask_for_call(call, mask);
  return wait_for_events(call, poller, events, most, deadline_in(call, milliseconds));
}

long calls::epoll_pwait2(SystemCall& call, int poller, epoll_event* events, int most,
                         const timespec* timeout, const std::uint64_t* mask) {
  timespec span = timeout != nullptr ? *timeout : timespec{};
  return with_timeout(call, timeout != nullptr ? &span : nullptr, mask, [&](Nanos deadline) {
    return wait_for_events(call, poller, events, most, deadline);
  });
}

}  // namespace heddle::detail::plain::os
