// The calls about files, for pipes and sockets. All others are for the disk or Linux to answer.
#include <sys/sysmacros.h>
#include <unistd.h>

#include <charconv>

#include "plain/os/calls.hpp"

namespace heddle::detail::plain::os {

namespace {

long describe_file(mode_t mode, struct stat* status) {
  constexpr blksize_t page = 4096;
  if (status == nullptr) return -EFAULT;
  *status = {};
  status->st_mode = mode;
  status->st_nlink = 1;
  status->st_uid = getuid();
  status->st_gid = getgid();
  status->st_blksize = page;
  return 0;
}

/// -1 if the path does not stand for one.
int descriptor_named_by(std::string_view path) {
  constexpr auto standard =
      std::to_array<std::string_view>({"/dev/stdin", "/dev/stdout", "/dev/stderr"});
  int number = -1;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder))
      std::from_chars(path.data() + folder.size(), path.data() + path.size(), number);
  }
  const auto* stream = std::ranges::find(standard, path);
  return stream != standard.end() ? static_cast<int>(stream - standard.begin()) : number;
}

/// Takes a step if the path is that of a socket. It may have gone by then.
bool is_socket_file(SystemCall& call, int folder, const char* path) {
  if (!call.machine.network.has_path(folder, path)) return false;
  call.begin();
  call.tell([&] { return path; });
  return call.machine.network.has_path(folder, path);
}

}  // namespace

long calls::open(SystemCall& call, const char* path, int flags) {
  return openat(call, AT_FDCWD, path, flags);
}

long calls::openat(SystemCall& call, int /*folder*/, const char* path, int flags) {
  const int number = descriptor_named_by(path != nullptr ? path : "");
  if (call.machine.descriptors.find(number) == nullptr) return pass_on;
  call.begin();
  File* file = call.machine.descriptors.find(number);
  if (file == nullptr || file->type() != S_IFIFO) return file == nullptr ? -ENOENT : -ENXIO;
  if ((flags & O_ACCMODE) != (file->flags & O_ACCMODE)) call.refuse("for the other end of a pipe");
  return call.machine.descriptors.add(file->shared_from_this(), flags);
}

long calls::fstat(SystemCall& call, File& file, struct stat* status) {
  call.only_looked = true;
  return describe_file(file.type() | (file.type() == S_IFSOCK ? ACCESSPERMS : S_IRUSR | S_IWUSR),
                       status);
}

long calls::stat(SystemCall& call, const char* path, struct stat* status) {
  return newfstatat(call, AT_FDCWD, path, status, 0);
}

long calls::newfstatat(SystemCall& call, int folder, const char* path, struct stat* status,
                       int flags) {
  File* file = call.machine.descriptors.find(folder);
  if (file != nullptr && (flags & AT_EMPTY_PATH) != 0 && (path == nullptr || *path == '\0'))
    return fstat(call, *file, status);
  call.only_looked = true;
  return is_socket_file(call, folder, path) ? describe_file(S_IFSOCK | ACCESSPERMS, status)
                                            : pass_on;
}

long calls::statx(SystemCall& call, int folder, const char* path, int flags, unsigned /*wanted*/,
                  struct statx* status) {
  struct stat plain {};
  const long result = newfstatat(call, folder, path, &plain, flags);
  return result != 0 ? result : extend_status(plain, status);
}

long extend_status(const struct stat& plain, struct statx* status) {
  if (status == nullptr) return -EFAULT;
  const auto stamp = [](const timespec& time) {
    return statx_timestamp{time.tv_sec, static_cast<std::uint32_t>(time.tv_nsec), {}};
  };
  *status = {};
  status->stx_mask = STATX_BASIC_STATS;
  status->stx_mode = static_cast<std::uint16_t>(plain.st_mode);
  status->stx_nlink = static_cast<std::uint32_t>(plain.st_nlink);
  status->stx_uid = plain.st_uid;
  status->stx_gid = plain.st_gid;
  status->stx_ino = plain.st_ino;
  status->stx_size = static_cast<std::uint64_t>(plain.st_size);
  status->stx_blocks = static_cast<std::uint64_t>(plain.st_blocks);
  status->stx_blksize = static_cast<std::uint32_t>(plain.st_blksize);
  status->stx_atime = stamp(plain.st_atim);
  status->stx_mtime = stamp(plain.st_mtim);
  status->stx_ctime = stamp(plain.st_ctim);
  status->stx_dev_major = major(plain.st_dev);
  status->stx_dev_minor = minor(plain.st_dev);
  status->stx_rdev_major = major(plain.st_rdev);
  status->stx_rdev_minor = minor(plain.st_rdev);
  return 0;
}

long calls::unlink(SystemCall& call, const char* path) { return unlinkat(call, AT_FDCWD, path, 0); }

long calls::unlinkat(SystemCall& call, int folder, const char* path, int flags) {
  if (!is_socket_file(call, folder, path)) return pass_on;
  if ((flags & AT_REMOVEDIR) != 0) return -ENOTDIR;
  call.machine.network.unlink(folder, path);
  return 0;
}

long calls::touch_path(SystemCall& call, const char* path) {
  return touch_path_at(call, AT_FDCWD, path);
}

long calls::touch_path_at(SystemCall& call, int folder, const char* path) {
  call.only_looked = true;
  return is_socket_file(call, folder, path) ? 0 : pass_on;
}

}  // namespace heddle::detail::plain::os
