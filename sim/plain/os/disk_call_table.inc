// What private files change in call_table.inc.
//
// ON_DISK      Simulated where it is about a private file. ON_DISK_AS names the handler. Each also
//              serves the calls that `at_form` turns into it.
// UNSUPPORTED  Gives that error, as on a file system or a Linux that lacks the feature.
// UNSAFE       Would see or change the real files, so it ends the run with no verdict.
ON_DISK(openat) ON_DISK(mkdirat) ON_DISK(mknodat) ON_DISK(symlinkat) ON_DISK(linkat)
ON_DISK(unlinkat) ON_DISK(renameat2) ON_DISK(readlinkat) ON_DISK(getdents64) ON_DISK(chdir)
ON_DISK(fchdir) ON_DISK(getcwd) ON_DISK(umask) ON_DISK(newfstatat) ON_DISK(statx)
ON_DISK(faccessat2) ON_DISK(statfs) ON_DISK(fstatfs) ON_DISK(fchmodat) ON_DISK(fchownat)
ON_DISK(utimensat) ON_DISK(futimesat) ON_DISK(utime) ON_DISK(lseek) ON_DISK(pread64)
ON_DISK(pwrite64) ON_DISK(preadv2) ON_DISK(pwritev2) ON_DISK(truncate) ON_DISK(ftruncate)
ON_DISK(fallocate) ON_DISK(fsync) ON_DISK(sync) ON_DISK(msync) ON_DISK(mprotect) ON_DISK(flock)
ON_DISK(fcntl) ON_DISK(copy_file_range)
ON_DISK_AS(fdatasync, fsync) ON_DISK_AS(syncfs, sync) ON_DISK_AS(fadvise64, advise)
ON_DISK_AS(readahead, advise) ON_DISK_AS(sync_file_range, advise)
UNSUPPORTED(openat2, ENOSYS) UNSUPPORTED(name_to_handle_at, EOPNOTSUPP)
UNSUPPORTED(getxattr, EOPNOTSUPP) UNSUPPORTED(lgetxattr, EOPNOTSUPP)
UNSUPPORTED(fgetxattr, EOPNOTSUPP) UNSUPPORTED(setxattr, EOPNOTSUPP)
UNSUPPORTED(lsetxattr, EOPNOTSUPP) UNSUPPORTED(fsetxattr, EOPNOTSUPP)
UNSUPPORTED(listxattr, EOPNOTSUPP) UNSUPPORTED(llistxattr, EOPNOTSUPP)
UNSUPPORTED(flistxattr, EOPNOTSUPP) UNSUPPORTED(removexattr, EOPNOTSUPP)
UNSUPPORTED(lremovexattr, EOPNOTSUPP) UNSUPPORTED(fremovexattr, EOPNOTSUPP)
UNSAFE(execve) UNSAFE(execveat) UNSAFE(getdents) UNSAFE(inotify_add_watch)
UNSAFE(open_by_handle_at)
