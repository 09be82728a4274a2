#include "plain/os/paths.hpp"

#include <charconv>
#include <climits>

#include "plain/os/machine.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

using disk::LastPart;

bool names_descriptor(PathArgument argument) {
  return argument.path != nullptr && *argument.path == '\0' &&
         (argument.flags & AT_EMPTY_PATH) != 0;
}

LastPart last_part_for(PathArgument argument) {
  return (argument.flags & AT_SYMLINK_NOFOLLOW) != 0 ? LastPart::no_follow : LastPart::follow;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

/// The private file that a link in /proc stands for; null if none. `path` is left with what follows
/// the link.
disk::InodeRef follow_link_in_proc(Machine& machine, std::string_view& path) {
  if (!take_prefix(path, "/proc/self/") && !take_prefix(path, "/proc/thread-self/") &&
      !take_prefix(path, fmt::format("/proc/{}/", raw_system_call(SYS_getpid))))
    return nullptr;
  disk::InodeRef inode;
  if (take_prefix(path, "cwd")) {
    inode = machine.disk->files.working_folder;
  } else if (take_prefix(path, "root")) {
    inode = machine.disk->files.tree.root().shared_from_this();
  } else if (int number = -1; take_prefix(path, "fd/")) {
    path = {std::from_chars(path.begin(), path.end(), number).ptr, path.end()};
    if (const DiskFile* file = find_disk_file(machine, number)) inode = file->inode;
  }
  return path.empty() || path.starts_with('/') ? inode : nullptr;
}

long find_through_proc(Machine& machine, disk::Inode& start, std::string_view path, LastPart last,
                       disk::Place& place) {
  disk::FileTree& tree = machine.disk->files.tree;
  long result = tree.find(start, path, last, place);
  for (int links = 0; result == 0 && !place.outside.empty(); ++links) {
    std::string_view rest = place.outside;
    disk::InodeRef inode = follow_link_in_proc(machine, rest);
    if (!inode || (rest.empty() && last == LastPart::entry)) break;
    if (links == disk::most_links) return -ELOOP;
    if (!rest.empty()) {
      result = tree.find(*inode, String(".").append(rest), last, place);
    } else if (last == LastPart::no_follow) {
      place = {.inode = make<disk::Inode>(tree.quota, 0)};
      place.inode->status.st_mode = S_IFLNK | S_IRWXU;
      place.inode->target = inode->path() + (inode->names == 0 ? " (deleted)" : "");
    } else {
      place = {.inode = std::move(inode)};
    }
  }
  return result;
}

bool is_of_system(const disk::FileSystem& files, std::string_view path) {
  constexpr auto folders = std::to_array<std::string_view>(
      {"/usr/", "/lib/", "/lib64/", "/etc/", "/proc/", "/sys/", "/dev/"});
  return std::ranges::any_of(folders,
                             [&](std::string_view folder) { return path.starts_with(folder); }) &&
         !path.starts_with("/dev/shm/") &&
         (files.first_folder == "/" || !path.starts_with(files.first_folder));
}

void begin_on_path(SystemCall& call, PathArgument argument) {
  call.begin();
  if (!names_descriptor(argument)) return call.concerns(argument.path);
  if (File* file = call.machine.descriptors.find(argument.folder)) call.concerns(*file);
}

/// Whether the call is about a pipe, a socket or a real descriptor.
bool is_about_other_descriptor(SystemCall& call, PathArgument argument) {
  return names_descriptor(argument) && argument.folder != AT_FDCWD &&
         find_disk_file(call.machine, argument.folder) == nullptr;
}

}  // namespace

DiskFile* find_disk_file(const Machine& machine, int descriptor) {
  File* file = machine.descriptors.find(descriptor);
  return file != nullptr && typeid(*file) == typeid(DiskFile) ? static_cast<DiskFile*>(file)
                                                              : nullptr;
}

std::string path_of_real_descriptor(int descriptor) {
  std::string path(PATH_MAX, '\0');
  const long length = raw_system_call(
      SYS_readlink, fmt::format("/proc/self/fd/{}", descriptor).c_str(), path.data(), path.size());
  path.resize(static_cast<std::size_t>(std::max(length, 0L)));
  return path.starts_with('/') && !path.ends_with(" (deleted)") ? path : "";
}

long locate(Machine& machine, PathArgument argument, LastPart last, disk::Place& place) {
  const auto [folder, path, flags] = argument;
  if (path == nullptr || (*path == '\0' && !names_descriptor(argument)))
    return path == nullptr ? -EFAULT : -ENOENT;
  disk::InodeRef start = machine.disk->files.working_folder;
  if (const DiskFile* file = find_disk_file(machine, folder)) {
    start = file->inode;
  } else if (folder != AT_FDCWD && *path != '/') {
    const bool is_simulated = machine.descriptors.find(folder) != nullptr;
    const std::string real = is_simulated ? "" : path_of_real_descriptor(folder);
    if (real.empty()) return is_simulated || is_really_open(folder) ? -ENOTDIR : -EBADF;
    return find_through_proc(machine, *start, *path != '\0' ? real + '/' + path : real, last,
                             place);
  }
  if (*path != '\0') return find_through_proc(machine, *start, path, last, place);
  this_thread->acquire(start->order);
  place = {.inode = std::move(start)};
  return 0;
}

long look_at(SystemCall& call, PathArgument argument, disk::Place& place) {
  if (argument.path == nullptr) return -EFAULT;
  if (is_about_other_descriptor(call, argument)) return pass_on;
  if (!call.is_from_loader && !is_of_system(call.machine.disk->files, argument.path))
    begin_on_path(call, argument);
  call.only_looked = true;
  const long result = locate(call.machine, argument, last_part_for(argument), place);
  return result == 0 && !place.inode && place.outside.empty() ? -ENOENT : result;
}

long begin_change_of_name(SystemCall& call, PathArgument argument, disk::Place& place,
                          LastPart last) {
  if (argument.path == nullptr) return -EFAULT;
  begin_on_path(call, argument);
  call.machine.disk->power.offer(call, Power::Before::change);
  const long result = locate(call.machine, argument, last, place);
  return result == 0 && !place.outside.empty() && last == LastPart::entry ? -EPERM : result;
}

long begin_change_of_file(SystemCall& call, PathArgument argument, disk::Place& place) {
  if (is_about_other_descriptor(call, argument) &&
      (call.machine.descriptors.find(argument.folder) != nullptr ||
       path_of_real_descriptor(argument.folder).empty()))
    return pass_on;
  const long result = begin_change_of_name(call, argument, place, last_part_for(argument));
  return result != 0 || place.inode ? result : place.outside.empty() ? -ENOENT : -EPERM;
}

}  // namespace heddle::detail::plain::os
