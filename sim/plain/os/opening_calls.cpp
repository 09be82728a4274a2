// Opening private files, and the real ones that stand in for no stored data.
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "plain/os/calls.hpp"
#include "plain/os/disk_calls.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

bool opens_for_change(int flags) { return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) != 0; }

long open_really(SystemCall& call, const String& path, int flags) {
  return call.machine.descriptors.adopt_real(
      raw_system_call(SYS_open, path.c_str(), flags & ~(O_CREAT | O_EXCL)));
}

/// Whether writing there leaves the machine's files and settings as they are.
bool is_harmless_to_write(const String& path) {
  struct stat status {};
  struct statfs system {};
  if (raw_system_call(SYS_stat, path.c_str(), &status) != 0 || S_ISCHR(status.st_mode) ||
      S_ISFIFO(status.st_mode))
    return true;
  raw_system_call(SYS_statfs, path.c_str(), &system);
  if (system.f_type == PROC_SUPER_MAGIC)
    return path.starts_with("/proc/self/") || path.starts_with("/proc/thread-self/");
  return status.st_nlink == 0 || path == "/proc/self/fd/1" || path == "/proc/self/fd/2";
}

long open_outside(SystemCall& call, const String& path, int flags) {
  if (const long result = calls::openat(call, AT_FDCWD, path.c_str(), flags); result != pass_on)
    return result;
  if (opens_for_change(flags) && !is_harmless_to_write(path))
    call.refuse(fmt::format("to write to {}, with private files", std::string_view(path)));
  return open_really(call, path, flags);
}

long open_device(SystemCall& call, const disk::Inode& inode, int flags) {
  if (inode.type() == S_IFSOCK) return -ENXIO;
  if (inode.type() == S_IFIFO) call.refuse("on a named pipe, with private files");
  if (inode.type() == S_IFBLK && opens_for_change(flags))
    call.refuse("to write to a disk, with private files");
  const dev_t device = inode.status.st_rdev;
  if (inode.type() == S_IFCHR && (device == makedev(1, 8) || device == makedev(1, 9)))
    return call.machine.descriptors.add(make<RandomDevice>(flags), flags);
  return open_really(call, inode.real_path, flags);
}

long open_existing(SystemCall& call, const disk::InodeRef& inode, int flags) {
  const bool writes = (flags & (O_ACCMODE | O_TRUNC)) != 0;
  if ((flags & O_CREAT) != 0 && ((flags & O_EXCL) != 0 || inode->is_folder()))
    return (flags & O_EXCL) != 0 ? -EEXIST : -EISDIR;
  if ((flags & O_DIRECTORY) != 0 && !inode->is_folder()) return -ENOTDIR;
  if ((flags & O_PATH) == 0) {
    if (inode->type() == S_IFLNK) return -ELOOP;
    if (inode->is_folder() && writes) return -EISDIR;
    if (!inode->permits(((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0) | (writes ? W_OK : 0)))
      return -EACCES;
    if (!inode->is_folder() && inode->type() != S_IFREG) return open_device(call, *inode, flags);
    if (!call.has_begun && !inode->is_changed && !inode->is_folder())
      return open_really(call, inode->real_path, flags);
    if ((flags & O_TRUNC) != 0) call.machine.disk->files.resize(*inode, 0);
  }
  return call.machine.descriptors.add(make<DiskFile>(inode, flags), flags);
}

long open_nameless(SystemCall& call, const disk::Inode& folder, int flags, mode_t mode) {
  disk::FileSystem& files = call.machine.disk->files;
  if (!folder.is_folder()) return -ENOTDIR;
  if (!folder.permits(W_OK | X_OK)) return -EACCES;
  disk::InodeRef inode = files.tree.make_inode(S_IFREG | (mode & ALLPERMS & ~files.umask), folder);
  inode->can_be_linked = (flags & O_EXCL) == 0;
  return call.machine.descriptors.add(make<DiskFile>(std::move(inode), flags), flags);
}

long open_new(SystemCall& call, disk::Place& place, int flags, mode_t mode) {
  Disk& disk = *call.machine.disk;
  if (disk::FileSystem::check_new_name(place, S_IFREG) == 0 && disk.room_for(call, 1) == 0)
    return -ENOSPC;
  const long refusal = disk.files.create(place, S_IFREG | (mode & ALLPERMS));
  return refusal != 0 ? refusal
                      : call.machine.descriptors.add(make<DiskFile>(place.inode, flags), flags);
}

}  // namespace

long disk_calls::openat(SystemCall& call, int folder, const char* path, int flags, mode_t mode) {
  using enum disk::LastPart;
  if ((flags & O_PATH) != 0) flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  const bool creates = (flags & O_CREAT) != 0;
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if ((creates && (flags & O_DIRECTORY) != 0) || (is_nameless && (flags & O_ACCMODE) == O_RDONLY))
    return -EINVAL;
  const bool follows = (flags & O_NOFOLLOW) == 0 && (!creates || (flags & O_EXCL) == 0);
  const disk::LastPart last = creates   ? (follows ? follow_to_create : create)
                              : follows ? follow
                                        : no_follow;
  disk::Place place;
  const long result = opens_for_change(flags)
                          ? begin_change_of_name(call, {folder, path}, place, last)
                          : look_at(call, {folder, path, follows ? 0 : AT_SYMLINK_NOFOLLOW}, place);
  if (result != 0) return result;
  if (!place.outside.empty()) return open_outside(call, place.outside, flags);
  if (!place.inode) return creates ? open_new(call, place, flags, mode) : -ENOENT;
  return is_nameless ? open_nameless(call, *place.inode, flags, mode)
                     : open_existing(call, place.inode, flags);
}

}  // namespace heddle::detail::plain::os
