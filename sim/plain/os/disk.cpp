#include "plain/os/disk.hpp"

#include "plain/os/rare_faults.hpp"

namespace heddle::detail::plain::os {

namespace {

// A recovery is also the judge of what the disk has kept, and could not tell the two kinds of
// damage apart.
std::uint64_t offer_disk_fault(SystemCall& call, std::string_view name, std::uint64_t& strikes,
                               std::uint64_t bound) {
  return call.has_begun && call.run.boot->number == 0
             ? offer_rare_fault(call.run, name, strikes, bound)
             : 0;
}

}  // namespace

bool Disk::fails(SystemCall& call) {
  if (offer_disk_fault(call, "io_error", io_errors_, 1) == 0) return false;
  call.tell_fault("io_error");
  return true;
}

std::uint64_t Disk::room_for(SystemCall& call, std::uint64_t count) {
  if (count == 0 || std::exchange(has_cut_write_, false)) return 0;
  const std::uint64_t strike = offer_disk_fault(call, "disk_full", times_full_, count);
  if (strike == 0) return count;
  has_cut_write_ = strike > 1;
  call.tell_fault(
      strike == 1 ? "disk_full"
                  : fmt::format("disk_full: there is room for {} of {} bytes", strike - 1, count));
  return strike - 1;
}

long Disk::sync(SystemCall& call, disk::Inode& inode, disk::Range range) {
  power.offer(call, Power::Before::promise);
  if (!fails(call)) {
    files.sync(inode, range);
    return 0;
  }
  inode.data.collect_stores();
  if (inode.data.log) inode.data.log->fail_sync();
  return -EIO;
}

void Disk::wake_lock_waiters() {
  for (const std::weak_ptr<File>& waiter : std::exchange(lock_waiters, {})) {
    if (const FileRef file = waiter.lock()) file->notify(lock_released);
  }
}

}  // namespace heddle::detail::plain::os
