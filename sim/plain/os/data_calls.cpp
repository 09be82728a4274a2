// The calls that read, write, resize, map and sync private files.
#include <sys/mman.h>

#include "plain/os/calls.hpp"
#include "plain/os/disk_calls.hpp"

namespace heddle::detail::plain::os {

namespace {

/// An offset of -1 stands for that of the file.
long use_at_offset(SystemCall& call, DiskFile& file, std::span<const iovec> parts, off_t offset,
                   bool writes, int flags) {
  if (offset < -1) return -EINVAL;
  auto own = static_cast<std::uint64_t>(offset);
  std::uint64_t& at = offset == -1 ? file.offset : own;
  const int more_flags = ((flags & RWF_APPEND) != 0 ? O_APPEND : 0) |
                         ((flags & (RWF_SYNC | RWF_DSYNC)) != 0 ? O_DSYNC : 0);
  if (offset != -1 && call.run.recording()) call.concerns(fmt::format("at {}", offset).c_str());
  return move_bytes(call, file, parts.data(), static_cast<unsigned>(parts.size()), writes,
                    [&](Buffers& buffers) {
                      return writes ? file.write_at(call, buffers, at, more_flags)
                                    : file.read_at(call, buffers, at);
                    });
}

long set_size(SystemCall& call, disk::Inode& inode, off_t size) {
  if (std::cmp_greater(size, DiskFile::largest_size)) return -EFBIG;
  call.tell([&] { return fmt::format("to {} bytes", size); });
  call.machine.disk->files.resize(inode, static_cast<std::uint64_t>(size));
  return 0;
}

void write_zeros(disk::FileSystem& files, disk::Inode& inode, disk::Range range) {
  inode.data.collect_stores(range);
  for (const disk::Range used : inode.data.contents.used_ranges()) {
    const disk::Range part{std::max(used.begin, range.begin), std::min(used.end, range.end)};
    if (part.begin >= part.end) continue;
    files.tree.quota.require(part.end - part.begin);
    files.write(inode, part.begin, Vector<char>(part.end - part.begin));
  }
}

}  // namespace

// A file has no holes to find.
long disk_calls::lseek(SystemCall& call, DiskFile& file, off_t distance, int from) {
  if (file.is_path_only()) return -EBADF;
  const auto size = static_cast<off_t>(file.inode->data.size());
  if (from < SEEK_SET || from > SEEK_HOLE) return -EINVAL;
  if (from >= SEEK_DATA && (distance < 0 || distance >= size)) return -ENXIO;
  const off_t base = from == SEEK_CUR   ? static_cast<off_t>(file.offset)
                     : from == SEEK_END ? size
                                        : 0;
  const off_t offset = from == SEEK_HOLE ? size : saturating_add(base, distance);
  if (offset < 0 || std::cmp_greater(offset, DiskFile::largest_size)) return -EINVAL;
  call.only_looked = true;
  file.offset = static_cast<std::uint64_t>(offset);
  return offset;
}

long disk_calls::pread64(SystemCall& call, DiskFile& file, void* buffer, std::size_t size,
                         off_t offset) {
  const iovec part{buffer, size};
  return offset < 0 ? -EINVAL : use_at_offset(call, file, {&part, 1}, offset, false, 0);
}

long disk_calls::pwrite64(SystemCall& call, DiskFile& file, void* buffer, std::size_t size,
                          off_t offset) {
  const iovec part{buffer, size};
  return offset < 0 ? -EINVAL : use_at_offset(call, file, {&part, 1}, offset, true, 0);
}

long disk_calls::preadv2(SystemCall& call, DiskFile& file, const iovec* parts, unsigned count,
                         off_t offset, long /*high*/, int flags) {
  return use_at_offset(call, file, {parts, count}, offset, false, flags);
}

long disk_calls::pwritev2(SystemCall& call, DiskFile& file, const iovec* parts, unsigned count,
                          off_t offset, long /*high*/, int flags) {
  return use_at_offset(call, file, {parts, count}, offset, true, flags);
}

long disk_calls::truncate(SystemCall& call, const char* path, off_t size) {
  if (size < 0) return -EINVAL;
  disk::Place place;
  if (const long result = begin_change_of_file(call, {AT_FDCWD, path}, place); result != 0)
    return result;
  if (place.inode->type() != S_IFREG) return place.inode->is_folder() ? -EISDIR : -EINVAL;
  return place.inode->permits(W_OK) ? set_size(call, *place.inode, size) : -EACCES;
}

long disk_calls::ftruncate(SystemCall& call, DiskFile& file, off_t size) {
  if (size < 0 || !file.can_write()) return size >= 0 && file.is_path_only() ? -EBADF : -EINVAL;
  call.machine.disk->power.offer(call, Power::Before::change);
  return set_size(call, *file.inode, size);
}

long disk_calls::fallocate(SystemCall& call, DiskFile& file, int mode, off_t offset, off_t size) {
  Disk& disk = *call.machine.disk;
  const bool keeps_size = (mode & FALLOC_FL_KEEP_SIZE) != 0;
  const int action = mode & ~FALLOC_FL_KEEP_SIZE;
  if (file.is_path_only()) return -EBADF;
  if (offset < 0 || size <= 0) return -EINVAL;
  if (action != 0 && action != FALLOC_FL_ZERO_RANGE &&
      (action != FALLOC_FL_PUNCH_HOLE || !keeps_size))
    return -EOPNOTSUPP;
  if (!file.can_write()) return -EBADF;
  const auto end = static_cast<std::uint64_t>(saturating_add(offset, size));
  if (end > DiskFile::largest_size) return -EFBIG;
  disk.power.offer(call, Power::Before::change);
  const bool grows = end > file.inode->data.size();
  if (grows && action != FALLOC_FL_PUNCH_HOLE && disk.room_for(call, 1) == 0) return -ENOSPC;
  if (action != 0) write_zeros(disk.files, *file.inode, {static_cast<std::uint64_t>(offset), end});
  if (grows && !keeps_size) disk.files.resize(*file.inode, end);
  return 0;
}

long disk_calls::fsync(SystemCall& call, DiskFile& file) {
  return file.is_path_only() ? -EBADF : call.machine.disk->sync(call, *file.inode);
}

long disk_calls::sync(SystemCall& call) {
  call.begin();
  call.machine.disk->power.offer(call, Power::Before::promise);
  call.machine.disk->files.sync_all();
  return 0;
}

long disk_calls::msync(SystemCall& call, std::uint64_t address, std::size_t size, int flags) {
  Disk& disk = *call.machine.disk;
  if ((flags & ~MS_INVALIDATE) != MS_SYNC || address % disk::Contents::page_size != 0 ||
      disk.files.mappings.within({address, address + size}).empty())
    return pass_on;
  call.begin();
  for (const disk::Mappings::Mapping& part :
       disk.files.mappings.within({address, address + size})) {
    if (call.run.recording()) call.concerns(disk.files.name_of(*part.inode).c_str());
    const disk::Range range{part.offset, part.offset + part.addresses.end - part.addresses.begin};
    if (const long error = disk.sync(call, *part.inode, range); error != 0) return error;
  }
  return 0;
}

long disk_calls::mprotect(SystemCall& call, std::uint64_t address, std::size_t size,
                          int protection) {
  const long refusal =
      call.machine.disk->files.mappings.protect({address, address + size}, protection);
  return refusal != 0 ? refusal : pass_on;
}

long disk_calls::advise(SystemCall& /*call*/, DiskFile& file) {
  return file.is_path_only() ? -EBADF : 0;
}

long disk_calls::map_file(Machine& machine, const DiskFile& file, disk::Mappings::Mapping wanted,
                          int flags) {
  if (!file.can_read()) return file.is_path_only() ? -EBADF : -EACCES;
  this_thread->acquire(file.inode->order);
  wanted.inode = file.inode;
  wanted.may_write = file.can_write();
  return machine.disk->files.mappings.map(std::move(wanted), flags);
}

}  // namespace heddle::detail::plain::os
