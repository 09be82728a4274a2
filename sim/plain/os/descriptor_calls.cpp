// Making, copying, reading and writing descriptors.
#include <linux/sockios.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/duration_text.hpp"
#include "plain/os/calls.hpp"
#include "plain/os/counters.hpp"
#include "plain/os/pipe.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

long use_stream(SystemCall& call, File& file, const iovec* parts, unsigned count, bool writes) {
  return move_bytes(call, file, parts, count, writes, [&](Buffers& buffers) {
    return writes ? file.write(call, buffers) : file.read(call, buffers);
  });
}

/// Requests about network interfaces are for the machine to answer.
long ask_about_interfaces(unsigned request, void* argument) {
  const long real = raw_system_call(SYS_socket, AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const long result = raw_system_call(SYS_ioctl, real, request, argument);
  raw_system_call(SYS_close, real);
  return result;
}

}  // namespace

long calls::read(SystemCall& call, File& file, void* buffer, std::size_t size) {
  const iovec part{buffer, size};
  return use_stream(call, file, &part, 1, false);
}

long calls::write(SystemCall& call, File& file, void* buffer, std::size_t size) {
  const iovec part{buffer, size};
  return use_stream(call, file, &part, 1, true);
}

long calls::readv(SystemCall& call, File& file, const iovec* parts, unsigned count) {
  return use_stream(call, file, parts, count, false);
}

long calls::writev(SystemCall& call, File& file, const iovec* parts, unsigned count) {
  return use_stream(call, file, parts, count, true);
}

long calls::preadv2(SystemCall& call, File& file, const iovec* parts, unsigned count, off_t offset,
                    long /*high*/, int flags) {
  return offset != -1 ? -ESPIPE : flags != 0 ? -EOPNOTSUPP : readv(call, file, parts, count);
}

long calls::pwritev2(SystemCall& call, File& file, const iovec* parts, unsigned count, off_t offset,
                     long /*high*/, int flags) {
  return offset != -1 ? -ESPIPE : flags != 0 ? -EOPNOTSUPP : writev(call, file, parts, count);
}

long calls::close(SystemCall& call, Descriptor descriptor) {
  call.machine.descriptors.close(descriptor.number);
  return 0;
}

long calls::close_range(SystemCall& call, unsigned first, unsigned last, unsigned flags) {
  call.begin();
  DescriptorTable& table = call.machine.descriptors;
  for (unsigned each = first; each <= last && std::cmp_less(each, table.end()); ++each) {
    const auto number = static_cast<int>(each);
    if (table.find(number) == nullptr) {
      if ((flags & CLOSE_RANGE_CLOEXEC) == 0) table.forget_real(number);
    } else if ((flags & CLOSE_RANGE_CLOEXEC) != 0) {
      table.entry(number).closes_on_exec = true;
    } else {
      table.close(number);
    }
  }
  return pass_on;
}

long calls::dup(SystemCall& call, File& file) {
  return call.machine.descriptors.add(file.shared_from_this(), 0);
}

long calls::dup2(SystemCall& call, Descriptor descriptor, int target) {
  return descriptor.number == target ? target : dup3(call, descriptor, target, 0);
}

long calls::dup3(SystemCall& call, Descriptor descriptor, int target, int flags) {
  if (descriptor.number == target || (flags & ~O_CLOEXEC) != 0) return -EINVAL;
  return call.machine.descriptors.put(target, descriptor.file.shared_from_this(), flags);
}

long calls::fcntl(SystemCall& call, Descriptor descriptor, int command, long argument) {
  DescriptorTable& table = call.machine.descriptors;
  File& file = descriptor.file;
  auto* end = dynamic_cast<PipeEnd*>(&file);
  const auto number = static_cast<int>(argument);
  call.only_looked = command == F_GETFD || command == F_GETFL;
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      if (number < 0 || number >= descriptor_limit()) return -EINVAL;
      return table.add(file.shared_from_this(), command == F_DUPFD ? 0 : O_CLOEXEC, number);
    case F_GETFD:
      return table.entry(descriptor.number).closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
      table.entry(descriptor.number).closes_on_exec = (number & FD_CLOEXEC) != 0;
      return 0;
    case F_GETFL:
      return file.flags;
    case F_SETFL:
      if ((number & (O_ASYNC | O_DIRECT)) != 0) call.refuse("with O_ASYNC or O_DIRECT");
      file.flags = (file.flags & O_ACCMODE) | (number & (O_NONBLOCK | O_APPEND));
      return 0;
    case F_GETPIPE_SZ:
      return end != nullptr ? static_cast<long>(end->pipe->capacity) : -EBADF;
    case F_SETPIPE_SZ:
      return end != nullptr ? end->resize(static_cast<unsigned>(number)) : -EBADF;
    case F_GETOWN:
    case F_SETOWN:
      return 0;
    default:
      return -EINVAL;
  }
}

long calls::ioctl(SystemCall& call, Descriptor descriptor, unsigned request, int* argument) {
  File& file = descriptor.file;
  if (request == FIOCLEX || request == FIONCLEX)
    return fcntl(call, descriptor, F_SETFD, request == FIOCLEX ? FD_CLOEXEC : 0);
  const auto* socket = dynamic_cast<const Socket*>(&file);
  constexpr std::array<unsigned, 9> about_interfaces{SIOCGIFNAME, SIOCGIFCONF,    SIOCGIFFLAGS,
                                                     SIOCGIFADDR, SIOCGIFBRDADDR, SIOCGIFNETMASK,
                                                     SIOCGIFMTU,  SIOCGIFHWADDR,  SIOCGIFINDEX};
  if (socket != nullptr && std::ranges::count(about_interfaces, request) != 0)
    return ask_about_interfaces(request, argument);
  if (request == FIOASYNC) call.refuse("with FIOASYNC");
  if (request == FIONBIO) {
    if (argument == nullptr) return -EFAULT;
    file.flags = (file.flags & ~O_NONBLOCK) | (*argument != 0 ? O_NONBLOCK : 0);
    return 0;
  }
  call.only_looked = true;
  const long answer = request == FIONREAD     ? file.count_unread(call)
                      : socket == nullptr     ? -ENOTTY
                      : request == SIOCOUTQ   ? socket->count_unsent()
                      : request == SIOCATMARK ? 0
                                              : -ENOTTY;
  if (answer < 0) return answer;
  if (argument == nullptr) return -EFAULT;
  if (answer != 0) call.self.acquire(file.order);
  *argument = static_cast<int>(answer);
  return 0;
}

long calls::pipe(SystemCall& call, int* ends) { return pipe2(call, ends, 0); }

long calls::pipe2(SystemCall& call, int* ends, int flags) {
  if ((flags & O_DIRECT) != 0) call.refuse("with O_DIRECT");
  if ((flags & ~(O_CLOEXEC | O_NONBLOCK)) != 0) return -EINVAL;
  call.begin();
  const auto shared = make<PipeEnd::Shared>();
  return call.machine.descriptors.add_pair(make<PipeEnd>(shared, O_RDONLY | flags),
                                           make<PipeEnd>(shared, O_WRONLY | flags), flags, ends);
}

long calls::eventfd(SystemCall& call, unsigned initial) { return eventfd2(call, initial, 0); }

long calls::eventfd2(SystemCall& call, unsigned initial, int flags) {
  if ((flags & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)) != 0) return -EINVAL;
  call.begin();
  return call.machine.descriptors.add(make<EventCounter>(initial, flags), flags);
}

long calls::timerfd_create(SystemCall& call, clockid_t clock, int flags) {
  if ((flags & ~(TFD_CLOEXEC | TFD_NONBLOCK)) != 0 ||
      (!can_time_waits(clock) && clock != CLOCK_BOOTTIME))
    return -EINVAL;
  call.begin();
  return call.machine.descriptors.add(make<TimerFile>(clock, flags), flags);
}

long calls::timerfd_settime(SystemCall& call, File& file, int flags, const itimerspec* setting,
                            itimerspec* old) {
  auto* timer = dynamic_cast<TimerFile*>(&file);
  if (setting == nullptr) return -EFAULT;
  if (timer == nullptr || (flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) != 0)
    return -EINVAL;
  const std::optional<Schedule> schedule =
      Schedule::of(call.self, timer->clock, (flags & TFD_TIMER_ABSTIME) != 0, *setting);
  if (!schedule) return -EINVAL;
  if (old != nullptr) *old = timer->schedule().left_for(call.self);
  timer->release_to_readers();
  timer->set(*schedule);
  call.tell([&] {
    return schedule->next == never
               ? "stops it"
               : "for " + duration_text(std::max<Nanos>(schedule->next - call.run.now(), 0));
  });
  return 0;
}

long calls::timerfd_gettime(SystemCall& call, File& file, itimerspec* setting) {
  const auto* timer = dynamic_cast<const TimerFile*>(&file);
  if (timer == nullptr || setting == nullptr) return timer == nullptr ? -EINVAL : -EFAULT;
  *setting = timer->schedule().left_for(call.self);
  return 0;
}

}  // namespace heddle::detail::plain::os
