// Locks on private files. No other process holds any.
#include <sys/file.h>

#include "plain/os/disk_calls.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

/// Nothing if it begins before the file does.
std::optional<disk::Range> range_of(const struct flock& request, const DiskFile& file) {
  if (request.l_whence < SEEK_SET || request.l_whence > SEEK_END) return std::nullopt;
  const std::array<std::uint64_t, 3> bases{0, file.offset, file.inode->data.size()};
  const off_t start = saturating_add(
      static_cast<off_t>(bases[static_cast<std::size_t>(request.l_whence)]), request.l_start);
  const off_t other = saturating_add(start, request.l_len);
  if (std::min(start, other) < 0) return std::nullopt;
  return {{static_cast<std::uint64_t>(std::min(start, other)),
           request.l_len == 0 ? UINT64_MAX : static_cast<std::uint64_t>(std::max(start, other))}};
}

void describe_lock(const disk::Lock* held, struct flock& answer) {
  answer.l_type = F_UNLCK;
  if (held == nullptr) return;
  answer.l_type = held->is_exclusive ? F_WRLCK : F_RDLCK;
  answer.l_whence = SEEK_SET;
  answer.l_start = static_cast<off_t>(held->range.begin);
  answer.l_len =
      held->range.end == UINT64_MAX ? 0 : static_cast<off_t>(held->range.end - held->range.begin);
  answer.l_pid = held->owner != nullptr ? -1 : static_cast<pid_t>(raw_system_call(SYS_getpid));
}

long use_record_lock(SystemCall& call, DiskFile& file, int command, struct flock& request) {
  const bool is_of_description = command >= F_OFD_GETLK;
  const bool only_asks = command == F_GETLK || command == F_OFD_GETLK;
  const std::optional<disk::Range> range = range_of(request, file);
  if (!range || request.l_type < F_RDLCK || request.l_type > (only_asks ? F_WRLCK : F_UNLCK) ||
      (is_of_description && request.l_pid != 0))
    return -EINVAL;
  disk::Locks& locks = file.inode->record_locks;
  const disk::Lock lock{is_of_description ? &file : nullptr, *range, request.l_type == F_WRLCK,
                        &call.self.task};
  call.only_looked = only_asks;
  call.tell([&] {
    return only_asks ? "asks about a lock" : request.l_type == F_UNLCK ? "unlocks" : "locks";
  });
  if (only_asks) {
    describe_lock(locks.find_conflict(lock), request);
  } else if (request.l_type == F_UNLCK) {
    file.drop_locks(locks, lock.owner, lock.range);
  } else {
    if (lock.is_exclusive ? !file.can_write() : !file.can_read()) return -EBADF;
    return file.take_lock(call, locks, lock, command == F_SETLKW || command == F_OFD_SETLKW);
  }
  return 0;
}

}  // namespace

long disk_calls::flock(SystemCall& call, DiskFile& file, int operation) {
  const int action = operation & ~LOCK_NB;
  if (action != LOCK_SH && action != LOCK_EX && action != LOCK_UN) return -EINVAL;
  if (file.is_path_only()) return -EBADF;
  // A change from shared to exclusive gives the lock up first, even if it then fails.
  disk::Locks& locks = file.inode->whole_locks;
  file.drop_locks(locks, &file);
  if (action == LOCK_UN) return 0;
  return file.take_lock(call, locks, {&file, {}, action == LOCK_EX, &call.self.task},
                        operation == action);
}

long disk_calls::fcntl(SystemCall& call, int descriptor, int command, struct flock* request) {
  constexpr std::array own{F_SETFL,     F_GETLK,     F_SETLK,     F_SETLKW,
                           F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW};
  if (std::ranges::count(own, command) == 0 || find_disk_file(call.machine, descriptor) == nullptr)
    return pass_on;
  call.begin();
  DiskFile* file = find_disk_file(call.machine, descriptor);
  if (file == nullptr || file->is_path_only()) return -EBADF;
  const FileRef held = file->shared_from_this();
  call.concerns(*file);
  if (command != F_SETFL)
    return request != nullptr ? use_record_lock(call, *file, command, *request) : -EFAULT;
  constexpr int settable = O_APPEND | O_NONBLOCK | O_DIRECT | O_NOATIME;
  file->flags = (file->flags & ~settable) | (Register::of(request).as<int>() & settable);
  return 0;
}

}  // namespace heddle::detail::plain::os
