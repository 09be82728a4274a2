// The calls that read and set what a private file has besides its names and its data.
#include <sys/sysmacros.h>
#include <unistd.h>

#include "plain/os/calls.hpp"
#include "plain/os/disk_calls.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

// How much a real disk has free would not repeat.
long describe_file_system(SystemCall& call, PathArgument argument, struct statfs* status) {
  disk::Place place;
  if (const long result = look_at(call, argument, place); result != 0) return result;
  if (!place.outside.empty()) return raw_system_call(SYS_statfs, place.outside.c_str(), status);
  const disk::FileTree& tree = call.machine.disk->files.tree;
  const disk::Inode* real = place.inode.get();
  while (real != nullptr && !(real->is_real() && real->is_folder())) real = real->parent.get();
  const long result = raw_system_call(
      SYS_statfs, (real != nullptr ? *real : tree.root()).real_path.c_str(), status);
  if (result != 0) return result;
  constexpr std::uint64_t pages = std::uint64_t{1} << 28;
  status->f_bsize = status->f_frsize = disk::Contents::page_size;
  status->f_blocks = status->f_files = pages;
  status->f_bfree = status->f_bavail = status->f_ffree = pages / 2;
  return 0;
}

}  // namespace

long disk_calls::newfstatat(SystemCall& call, int folder, const char* path, struct stat* status,
                            int flags) {
  disk::Place place;
  call.name = (flags & AT_EMPTY_PATH) != 0 ? "fstat" : "stat";
  if (const long result = look_at(call, {folder, path, flags}, place); result != 0) return result;
  if (!place.outside.empty())
    return raw_system_call(SYS_newfstatat, AT_FDCWD, place.outside.c_str(), status, flags);
  if (status == nullptr) return -EFAULT;
  *status = place.inode->describe();
  status->st_dev += this_thread->host->device_offset;
  return 0;
}

long disk_calls::statx(SystemCall& call, int folder, const char* path, int flags,
                       unsigned /*wanted*/, struct statx* status) {
  struct stat plain {};
  const long result =
      newfstatat(call, folder, path, &plain, flags & (AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
  return result != 0 ? result : extend_status(plain, status);
}

long disk_calls::faccessat2(SystemCall& call, int folder, const char* path, int mode, int flags) {
  if ((mode & ~(R_OK | W_OK | X_OK)) != 0) return -EINVAL;
  disk::Place place;
  if (const long result = look_at(call, {folder, path, flags}, place); result != 0) return result;
  if (!place.outside.empty()) return raw_system_call(SYS_access, place.outside.c_str(), mode);
  return place.inode->permits(mode) ? 0 : -EACCES;
}

long disk_calls::statfs(SystemCall& call, const char* path, struct statfs* status) {
  return describe_file_system(call, {AT_FDCWD, path}, status);
}

long disk_calls::fstatfs(SystemCall& call, int descriptor, struct statfs* status) {
  return describe_file_system(call, {descriptor, "", AT_EMPTY_PATH}, status);
}

long disk_calls::fchmodat(SystemCall& call, int folder, const char* path, mode_t mode, int flags) {
  disk::Place place;
  if (const long result = begin_change_of_file(call, {folder, path, flags}, place); result != 0)
    return result;
  disk::Inode& inode = *place.inode;
  if (const DiskFile* file = flags != 0 ? find_disk_file(call.machine, folder) : nullptr;
      file != nullptr && file->is_path_only())
    return -EBADF;
  if (!inode.is_owned_by_program()) return -EPERM;
  inode.status.st_mode = inode.type() | (mode & ALLPERMS);
  inode.touch(false);
  return 0;
}

long disk_calls::fchownat(SystemCall& call, int folder, const char* path, uid_t user, gid_t group,
                          int flags) {
  disk::Place place;
  if (const long result = begin_change_of_file(call, {folder, path, flags}, place); result != 0)
    return result;
  struct stat& status = place.inode->status;
  if (user == static_cast<uid_t>(-1)) user = status.st_uid;
  if (group == static_cast<gid_t>(-1)) group = status.st_gid;
  if ((user != status.st_uid || group != status.st_gid) && geteuid() != 0 &&
      (user != status.st_uid || geteuid() != user ||
       (getegid() != group && group_member(group) == 0)))
    return -EPERM;
  status.st_uid = user;
  status.st_gid = group;
  place.inode->touch(false);
  return 0;
}

long disk_calls::utimensat(SystemCall& call, int folder, const char* path, const timespec* times,
                           int flags) {
  const std::array<timespec, 2> given =
      times != nullptr ? std::array{times[0], times[1]}
                       : std::array<timespec, 2>{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  const auto count_of = [&](long kind) {
    return std::ranges::count(given, kind, &timespec::tv_nsec);
  };
  if (count_of(UTIME_OMIT) == 2) return 0;
  disk::Place place;
  if (const long result =
          begin_change_of_file(call,
                               path != nullptr ? PathArgument{folder, path, flags}
                                               : PathArgument{folder, "", AT_EMPTY_PATH},
                               place);
      result != 0)
    return result;
  disk::Inode& inode = *place.inode;
  if (count_of(UTIME_OMIT) + count_of(UTIME_NOW) + std::ranges::count_if(given, is_normal) != 2)
    return -EINVAL;
  if (!inode.is_owned_by_program() && (count_of(UTIME_NOW) != 2 || !inode.permits(W_OK)))
    return count_of(UTIME_NOW) == 2 ? -EACCES : -EPERM;
  inode.touch(false);
  for (const auto& [time, wanted] :
       {std::pair{&inode.status.st_atim, given[0]}, {&inode.status.st_mtim, given[1]}}) {
    if (wanted.tv_nsec != UTIME_OMIT)
      *time = wanted.tv_nsec == UTIME_NOW ? inode.status.st_ctim : wanted;
  }
  return 0;
}

long disk_calls::futimesat(SystemCall& call, int folder, const char* path, const timeval* times) {
  if (times == nullptr) return utimensat(call, folder, path, nullptr, 0);
  constexpr long microsecond = 1000;
  const std::array<timespec, 2> exact{{{times[0].tv_sec, times[0].tv_usec * microsecond},
                                       {times[1].tv_sec, times[1].tv_usec * microsecond}}};
  return utimensat(call, folder, path, exact.data(), 0);
}

long disk_calls::utime(SystemCall& call, const char* path, const utimbuf* times) {
  if (times == nullptr) return utimensat(call, AT_FDCWD, path, nullptr, 0);
  const std::array<timespec, 2> exact{{{times->actime, 0}, {times->modtime, 0}}};
  return utimensat(call, AT_FDCWD, path, exact.data(), 0);
}

}  // namespace heddle::detail::plain::os
