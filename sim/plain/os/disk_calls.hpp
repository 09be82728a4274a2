// The system calls on private files, in the forms that `at_form` gives. They come before those of
// calls.hpp, which get what these pass on.
#pragma once

#include <sys/statfs.h>
#include <sys/time.h>
#include <utime.h>

#include "plain/os/machine.hpp"
#include "plain/os/paths.hpp"

namespace heddle::detail::plain::os {

namespace disk_calls {

// opening_calls.cpp
long openat(SystemCall&, int folder, const char* path, int flags, mode_t mode);

// naming_calls.cpp
long mkdirat(SystemCall&, int folder, const char* path, mode_t mode);
long mknodat(SystemCall&, int folder, const char* path, mode_t mode);
long symlinkat(SystemCall&, const char* target, int folder, const char* path);
long linkat(SystemCall&, int old_folder, const char* old_path, int folder, const char* path,
            int flags);
long unlinkat(SystemCall&, int folder, const char* path, int flags);
long renameat2(SystemCall&, int old_folder, const char* old_path, int folder, const char* path,
               unsigned flags);
long readlinkat(SystemCall&, int folder, const char* path, char* buffer, int size);
long getdents64(SystemCall&, DiskFile&, char* buffer, unsigned size);
long chdir(SystemCall&, const char* path);
long fchdir(SystemCall&, int descriptor);
long getcwd(SystemCall&, char* buffer, std::size_t size);
long umask(SystemCall&, mode_t mask);

// status_calls.cpp
long newfstatat(SystemCall&, int folder, const char* path, struct stat* status, int flags);
long statx(SystemCall&, int folder, const char* path, int flags, unsigned wanted,
           struct statx* status);
long faccessat2(SystemCall&, int folder, const char* path, int mode, int flags);
long statfs(SystemCall&, const char* path, struct statfs* status);
long fstatfs(SystemCall&, int descriptor, struct statfs* status);
long fchmodat(SystemCall&, int folder, const char* path, mode_t mode, int flags);
long fchownat(SystemCall&, int folder, const char* path, uid_t user, gid_t group, int flags);
long utimensat(SystemCall&, int folder, const char* path, const timespec* times, int flags);
long futimesat(SystemCall&, int folder, const char* path, const timeval* times);
long utime(SystemCall&, const char* path, const utimbuf* times);

// data_calls.cpp
long lseek(SystemCall&, DiskFile&, off_t distance, int from);
long pread64(SystemCall&, DiskFile&, void* buffer, std::size_t size, off_t offset);
long pwrite64(SystemCall&, DiskFile&, void* buffer, std::size_t size, off_t offset);
long preadv2(SystemCall&, DiskFile&, const iovec* parts, unsigned count, off_t offset, long,
             int flags);
long pwritev2(SystemCall&, DiskFile&, const iovec* parts, unsigned count, off_t offset, long,
              int flags);
long truncate(SystemCall&, const char* path, off_t size);
long ftruncate(SystemCall&, DiskFile&, off_t size);
long fallocate(SystemCall&, DiskFile&, int mode, off_t offset, off_t size);
long fsync(SystemCall&, DiskFile&);
long sync(SystemCall&);
long msync(SystemCall&, std::uint64_t address, std::size_t size, int flags);
long mprotect(SystemCall&, std::uint64_t address, std::size_t size, int protection);
/// Hints, and `sync_file_range`, which promises nothing.
long advise(SystemCall&, DiskFile&);
/// Gives what `mmap` would. It takes no step.
long map_file(Machine&, const DiskFile&, disk::Mappings::Mapping wanted, int flags);

// locking_calls.cpp
long flock(SystemCall&, DiskFile&, int operation);
long fcntl(SystemCall&, int descriptor, int command, struct flock* request);

// copying_calls.cpp
long copy_file_range(SystemCall&, int source, off_t* source_offset, int target,
                     off_t* target_offset, std::size_t count, unsigned flags);

}  // namespace disk_calls

}  // namespace heddle::detail::plain::os
