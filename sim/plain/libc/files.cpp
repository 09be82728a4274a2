// The frequent calls on private files, which the trap would make several times as slow.
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdarg>

#include "plain/libc/simulated.hpp"

namespace heddle::detail::plain {
namespace {

/// The argument that `open` and `fcntl` may have. If it is missing, this is whatever was in its
/// register.
long last_argument(std::va_list rest) { return va_arg(rest, long); }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_FILE_BODY(name, call, ...)                                       \
  const std::optional<long> result = on_private_files(SYS_##call, __VA_ARGS__); \
  return result ? static_cast<int>(*result) : real_##name()(__VA_ARGS__)
#define HEDDLE_FILE_CALL(name, call, parameters, ...) \
  HEDDLE_REPLACE(int, name, parameters) { HEDDLE_FILE_BODY(name, call, __VA_ARGS__); }
#define HEDDLE_VARIADIC_FILE_CALL(name, call, What)      \
  HEDDLE_REPLACE(int, name, (What what, int how, ...)) { \
    std::va_list rest;                                   \
    va_start(rest, how);                                 \
    const long last = last_argument(rest);               \
    va_end(rest);                                        \
    HEDDLE_FILE_BODY(name, call, what, how, last);       \
  }
#define HEDDLE_ALSO_64(definition, name, ...) \
  definition(name, __VA_ARGS__) definition(name##64, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HEDDLE_ALSO_64(HEDDLE_VARIADIC_FILE_CALL, open, open, const char*)
HEDDLE_ALSO_64(HEDDLE_VARIADIC_FILE_CALL, fcntl, fcntl, int)
HEDDLE_ALSO_64(HEDDLE_FILE_CALL, stat, stat, (const char* path, void* status), path, status)
HEDDLE_ALSO_64(HEDDLE_FILE_CALL, fstat, fstat, (int file, void* status), file, status)
HEDDLE_ALSO_64(HEDDLE_FILE_CALL, ftruncate, ftruncate, (int file, off_t size), file, size)
HEDDLE_FILE_CALL(close, close, (int file), file)
HEDDLE_FILE_CALL(fsync, fsync, (int file), file)
HEDDLE_FILE_CALL(fdatasync, fdatasync, (int file), file)
HEDDLE_FILE_CALL(unlink, unlink, (const char* path), path)
HEDDLE_FILE_CALL(fchown, fchown, (int file, uid_t user, gid_t group), file, user, group)
// clang-format on

// Databases ask these for each transaction.
HEDDLE_REPLACE(pid_t, getpid, ()) {
  return has_private_files() ? static_cast<pid_t>(raw_system_call(SYS_getpid)) : real_getpid()();
}
HEDDLE_REPLACE(uid_t, geteuid, ()) {
  return has_private_files() ? static_cast<uid_t>(raw_system_call(SYS_geteuid)) : real_geteuid()();
}

}  // namespace heddle::detail::plain
