// The calls that add, remove and list the names of private files.
#include <dirent.h>

#include <climits>
#include <cstdio>
#include <cstring>

#include "plain/os/disk_calls.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

long make_node(SystemCall& call, PathArgument argument, mode_t mode, std::string_view target = {}) {
  Disk& disk = *call.machine.disk;
  disk::Place place;
  if (const long result = begin_change_of_name(call, argument, place); result != 0) return result;
  if (disk::FileSystem::check_new_name(place, mode & S_IFMT) == 0 && disk.room_for(call, 1) == 0)
    return -ENOSPC;
  return disk.files.create(place, mode, target);
}

/// Counts as an access of the program's, like the buffer of a `read`.
long give_bytes(SystemCall& call, std::string_view bytes, char* buffer, std::size_t size) {
  const iovec part{buffer, size};
  return buffer == nullptr ? -EFAULT
                           : static_cast<long>(Buffers({&part, 1}, call.caller).fill(bytes));
}

long enter_folder(SystemCall& call, PathArgument argument) {
  disk::Place place;
  call.begin();
  if (argument.path != nullptr) call.concerns(argument.path);
  if (const long result = locate(call.machine, argument, disk::LastPart::follow, place);
      result != 0)
    return result;
  if (!place.outside.empty()) call.refuse("into /proc or /sys, with private files");
  if (!place.inode || !place.inode->is_folder()) return place.inode ? -ENOTDIR : -ENOENT;
  if (!place.inode->permits(X_OK)) return -EACCES;
  call.machine.disk->files.working_folder = place.inode;
  return 0;
}

/// Null if it has been removed since the listing began.
const disk::Inode* listed_inode(const disk::Inode& folder, std::string_view name) {
  if (name == "." || name == "..")
    return name == ".." && folder.parent ? folder.parent.get() : &folder;
  const auto entry = folder.entries.find(name);
  return entry != folder.entries.end() ? entry->second.get() : nullptr;
}

}  // namespace

long disk_calls::mkdirat(SystemCall& call, int folder, const char* path, mode_t mode) {
  return make_node(call, {folder, path}, S_IFDIR | (mode & (ACCESSPERMS | S_ISVTX)));
}

long disk_calls::mknodat(SystemCall& call, int folder, const char* path, mode_t mode) {
  if ((mode & S_IFMT) == 0) mode |= S_IFREG;
  if (!S_ISREG(mode) && !S_ISFIFO(mode) && !S_ISSOCK(mode)) return -EPERM;
  return make_node(call, {folder, path}, mode);
}

long disk_calls::symlinkat(SystemCall& call, const char* target, int folder, const char* path) {
  if (target == nullptr || *target == '\0') return target == nullptr ? -EFAULT : -ENOENT;
  if (std::strlen(target) >= PATH_MAX) return -ENAMETOOLONG;
  return make_node(call, {folder, path}, S_IFLNK | ACCESSPERMS, target);
}

long disk_calls::linkat(SystemCall& call, int old_folder, const char* old_path, int folder,
                        const char* path, int flags) {
  if ((flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) != 0) return -EINVAL;
  disk::Place from;
  disk::Place to;
  const int source_flags =
      (flags & AT_EMPTY_PATH) | ((flags & AT_SYMLINK_FOLLOW) != 0 ? 0 : AT_SYMLINK_NOFOLLOW);
  long result = begin_change_of_file(call, {old_folder, old_path, source_flags}, from);
  if (result == 0) result = locate(call.machine, {folder, path}, disk::LastPart::entry, to);
  if (result != 0 || !to.outside.empty()) return result == 0 || result == pass_on ? -EXDEV : result;
  call.concerns(path);
  return call.machine.disk->files.link(*from.inode, to);
}

long disk_calls::unlinkat(SystemCall& call, int folder, const char* path, int flags) {
  if ((flags & ~AT_REMOVEDIR) != 0) return -EINVAL;
  disk::Place place;
  if (const long result = begin_change_of_name(call, {folder, path}, place); result != 0)
    return result;
  disk::FileSystem& files = call.machine.disk->files;
  return flags == AT_REMOVEDIR ? files.remove_folder(place) : files.unlink(place);
}

long disk_calls::renameat2(SystemCall& call, int old_folder, const char* old_path, int folder,
                           const char* path, unsigned flags) {
  if (flags != 0 && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE) return -EINVAL;
  disk::Place from;
  disk::Place to;
  long result = begin_change_of_name(call, {old_folder, old_path}, from);
  if (result == 0) result = locate(call.machine, {folder, path}, disk::LastPart::entry, to);
  if (result != 0 || !to.outside.empty()) return result != 0 ? result : -EXDEV;
  call.concerns(path);
  return call.machine.disk->files.rename(from, to, flags);
}

long disk_calls::readlinkat(SystemCall& call, int folder, const char* path, char* buffer,
                            int size) {
  if (size <= 0) return -EINVAL;
  disk::Place place;
  if (const long result = look_at(call, {folder, path, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH}, place);
      result != 0)
    return result;
  if (!place.outside.empty())
    return raw_system_call(SYS_readlink, place.outside.c_str(), buffer, size);
  if (place.inode->type() != S_IFLNK) return *path == '\0' ? -ENOENT : -EINVAL;
  return give_bytes(call, place.inode->target, buffer, static_cast<std::size_t>(size));
}

long disk_calls::getdents64(SystemCall& call, DiskFile& file, char* buffer, unsigned size) {
  disk::Inode& folder = *file.inode;
  if (file.is_path_only()) return -EBADF;
  if (!folder.is_folder() || folder.names == 0) return folder.is_folder() ? -ENOENT : -ENOTDIR;
  call.self.acquire(folder.order);
  call.only_looked = true;
  if (file.offset == 0 || file.listing.empty()) {
    file.listing = call.machine.disk->files.tree.list(folder);
    file.listing.insert(file.listing.begin(), {".", ".."});
  }
  String records;
  for (; file.offset < file.listing.size(); ++file.offset) {
    const String& name = file.listing[file.offset];
    const disk::Inode* inode = listed_inode(folder, name);
    if (inode == nullptr) continue;
    constexpr std::size_t alignment = alignof(dirent64);
    dirent64 record{};
    record.d_ino = inode->status.st_ino;
    record.d_off = static_cast<off_t>(file.offset + 1);
    record.d_reclen = static_cast<unsigned short>(
        (offsetof(dirent64, d_name) + name.size() + alignment) / alignment * alignment);
    record.d_type = static_cast<unsigned char>(IFTODT(inode->type()));
    name.copy(record.d_name, NAME_MAX);
    if (records.size() + record.d_reclen > size)
      return records.empty() ? -EINVAL : give_bytes(call, records, buffer, size);
    records.append(reinterpret_cast<const char*>(&record), record.d_reclen);
  }
  return give_bytes(call, records, buffer, size);
}

long disk_calls::chdir(SystemCall& call, const char* path) {
  return enter_folder(call, {AT_FDCWD, path});
}

long disk_calls::fchdir(SystemCall& call, int descriptor) {
  return descriptor < 0 ? -EBADF : enter_folder(call, {descriptor, "", AT_EMPTY_PATH});
}

long disk_calls::getcwd(SystemCall& call, char* buffer, std::size_t size) {
  const disk::Inode& folder = *call.machine.disk->files.working_folder;
  if (folder.names == 0) return -ENOENT;
  const std::string path = folder.path() + '\0';
  return path.size() > size ? -ERANGE : give_bytes(call, path, buffer, size);
}

long disk_calls::umask(SystemCall& call, mode_t mask) {
  return std::exchange(call.machine.disk->files.umask, mask & ACCESSPERMS);
}

}  // namespace heddle::detail::plain::os
