#include "plain/os/counters.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <cstring>

namespace heddle::detail::plain::os {

namespace {

long give_number(SystemCall& call, Buffers& into, std::uint64_t number) {
  into.fill({reinterpret_cast<const char*>(&number), sizeof number});
  call.tell([&] { return fmt::format("-> {}", number); });
  return sizeof number;
}

}  // namespace

EventCounter::EventCounter(std::uint64_t initial, int its_flags)
    : File(O_RDWR | (its_flags & O_NONBLOCK)),
      count(initial),
      is_semaphore((its_flags & EFD_SEMAPHORE) != 0) {}

long EventCounter::read(SystemCall& call, Buffers& into) {
  if (into.left() < sizeof count) return -EINVAL;
  return call.retry(*this, readable, timeout_of(*this), [&]() -> long {
    if (count == 0) return -EAGAIN;
    call.self.acquire(order);
    const std::uint64_t taken = is_semaphore ? 1 : count;
    count -= taken;
    notify(POLLOUT);
    return give_number(call, into, taken);
  });
}

long EventCounter::write(SystemCall& call, Buffers& from) {
  if (from.left() != sizeof count) return -EINVAL;
  Vector<char> bytes;
  from.take(sizeof count, bytes);
  std::uint64_t more = 0;
  std::memcpy(&more, bytes.data(), sizeof more);
  if (more > most) return -EINVAL;
  return call.retry(*this, writable, timeout_of(*this), [&]() -> long {
    if (more > most - count) return -EAGAIN;
    count += more;
    release_to_readers();
    notify(POLLIN);
    call.tell([&] { return fmt::format("adds {}", more); });
    return sizeof count;
  });
}

void TimerFile::set(const Schedule& schedule) {
  schedule_ = schedule;
  const bool is_due = readiness() != 0;
  timer_.set(is_due ? never : schedule.next);
  if (is_due) expire();
}

long TimerFile::read(SystemCall& call, Buffers& into) {
  if (into.left() < sizeof(std::uint64_t)) return -EINVAL;
  return call.retry(*this, readable, timeout_of(*this), [&]() -> long {
    const std::uint64_t expiries = schedule_.pass(call.run.now());
    if (expiries == 0) return -EAGAIN;
    call.self.acquire(order);
    timer_.set(schedule_.next);
    return give_number(call, into, expiries);
  });
}

}  // namespace heddle::detail::plain::os
