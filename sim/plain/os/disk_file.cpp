#include "plain/os/disk_file.hpp"

#include "plain/entropy.hpp"
#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

namespace {

Disk& disk_of_run() { return *Machine::of(*this_thread).disk; }

}  // namespace

DiskFile::DiskFile(disk::InodeRef its_inode, int open_flags)
    : File(0), inode(std::move(its_inode)) {
  // Linux has it set for every file, though the C library calls it 0.
  constexpr int large_file = 0100000;
  flags = (open_flags & O_PATH) != 0
              ? open_flags & (O_PATH | O_DIRECTORY | O_NOFOLLOW)
              : (open_flags & ~(O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_CLOEXEC)) | large_file;
}

DiskFile::~DiskFile() {
  drop_locks(inode->record_locks, this);
  drop_locks(inode->whole_locks, this);
}

void DiskFile::on_descriptor_closed() {
  this_thread->release(inode->order);
  if (!is_path_only()) drop_locks(inode->record_locks, nullptr);
}

// To note an access to the program's buffers may let other threads run, so that comes last in a
// read and first in a write.
long DiskFile::read_at(SystemCall& call, Buffers& into, std::uint64_t& at) const {
  constexpr std::uint64_t longest_piece = 1 << 20;
  if (!can_read()) return -EBADF;
  if (inode->is_folder()) return -EISDIR;
  const disk::FileData& data = inode->data;
  if (into.left() != 0 && at < data.size() && call.machine.disk->fails(call)) return -EIO;
  call.self.acquire(inode->order);
  Vector<char> piece;
  while (into.left() != 0 && at < data.size()) {
    piece.resize(std::min({into.left(), data.size() - at, longest_piece}));
    data.read(std::exchange(at, at + piece.size()), piece);
    into.fill({piece.data(), piece.size()});
  }
  return static_cast<long>(into.done());
}

long DiskFile::write_at(SystemCall& call, Buffers& from, std::uint64_t& at, int more_flags) const {
  if (!can_write()) return -EBADF;
  if (from.left() == 0) return 0;
  Disk& disk = *call.machine.disk;
  disk.files.tree.quota.require(from.left());
  Vector<char> bytes;
  Buffers(from).take(from.left(), bytes);
  disk.power.offer(call, Power::Before::change);
  const std::uint64_t size = inode->data.size();
  const std::uint64_t begin = ((flags | more_flags) & O_APPEND) != 0 ? size : at;
  if (begin + bytes.size() > largest_size) return -EFBIG;
  if (disk.fails(call)) return -EIO;
  const std::uint64_t overwritten =
      std::min<std::uint64_t>(size - std::min(size, begin), bytes.size());
  const std::uint64_t count = overwritten + disk.room_for(call, bytes.size() - overwritten);
  if (count == 0) return -ENOSPC;
  bytes.resize(count);
  from.skip(count);
  disk.files.write(*inode, begin, std::move(bytes));
  at = begin + count;
  const long error =
      ((flags | more_flags) & O_DSYNC) != 0 ? disk.sync(call, *inode, {begin, at}) : 0;
  return error != 0 ? error : static_cast<long>(count);
}

long DiskFile::take_lock(SystemCall& call, disk::Locks& locks, const disk::Lock& lock, bool waits) {
  return call.retry(*this, lock_released, waits ? never : 0, [&] {
    if (const disk::Lock* held = locks.find_conflict(lock)) {
      lock_holder_ = held->taker;
      if (waits) call.machine.disk->lock_waiters.push_back(weak_from_this());
      return long{-EAGAIN};
    }
    call.self.acquire(inode->order);
    // It may take the place of an exclusive one.
    drop_locks(locks, lock.owner, lock.range);
    locks.add(lock);
    return 0L;
  });
}

void DiskFile::drop_locks(disk::Locks& locks, const void* owner, disk::Range range) const {
  if (!locks.remove(owner, range)) return;
  this_thread->release(inode->order);
  disk_of_run().wake_lock_waiters();
}

long DiskFile::count_unread(SystemCall& /*call*/) {
  if (type() != S_IFREG) return -ENOTTY;
  return static_cast<long>(inode->data.size() - std::min(inode->data.size(), offset));
}

std::string DiskFile::kind() const {
  if (!inode->parent && !inode->is_folder())
    return descriptor == 0 ? "earlier output" : "file without a name";
  return is_reporting() ? disk_of_run().files.name_of(*inode) : "file";
}

std::string DiskFile::describe() const {
  return lock_holder_ != nullptr ? fmt::format("{}, which {} took", label(), lock_holder_->name)
                                 : label();
}

long RandomDevice::read(SystemCall& call, Buffers& into) {
  Vector<char> bytes(into.left());
  fill_with_entropy(call.self, bytes.data(), bytes.size());
  return static_cast<long>(into.fill({bytes.data(), bytes.size()}));
}

long RandomDevice::write(SystemCall& /*call*/, Buffers& from) {
  from.skip(from.left());
  return static_cast<long>(from.done());
}

}  // namespace heddle::detail::plain::os
