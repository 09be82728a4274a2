// Calls that would block, or act, outside heddle's control. The trap catches the rarer ones.
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/time_stamp_counter.hpp"

using namespace heddle::detail::plain;

namespace {

void refuse(const char* name) {
  if (const Call call; call) give_up(*call, name);
}

/// Another program would die at its first reading of a trapped counter.
void prepare_for_exec() {
  if (Call()) free_time_stamp_counter();
}

/// The words of `execl` and its kin, with the null that ends them.
std::vector<char*> words_of(const char* first, std::va_list rest) {
  std::vector<char*> words{const_cast<char*>(first)};
  while (words.back() != nullptr) words.push_back(va_arg(rest, char*));
  return words;
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_REFUSED(result, name, parameters, arguments) \
  result name parameters {                                  \
    refuse(#name);                                          \
    return HEDDLE_REAL(name) arguments;                     \
  }
#define HEDDLE_REFUSED_UNLESS_SIMULATED(name, parameters, arguments) \
  int name parameters {                                              \
    if (!simulates_io()) refuse(#name);                              \
    return HEDDLE_REAL(name) arguments;                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HEDDLE_REFUSED(pid_t, fork, () noexcept, ())
HEDDLE_REFUSED(int, system, (const char* command), (command))
HEDDLE_REFUSED(std::FILE*, popen, (const char* command, const char* mode), (command, mode))
HEDDLE_REFUSED_UNLESS_SIMULATED(connect, (int descriptor, const sockaddr* to, socklen_t length), (descriptor, to, length))
HEDDLE_REFUSED_UNLESS_SIMULATED(pause, (), ())
HEDDLE_REFUSED_UNLESS_SIMULATED(sigwait, (const sigset_t* set, int* number), (set, number))
HEDDLE_REFUSED_UNLESS_SIMULATED(sigwaitinfo, (const sigset_t* set, siginfo_t* info), (set, info))
HEDDLE_REFUSED_UNLESS_SIMULATED(sigtimedwait, (const sigset_t* set, siginfo_t* info, const timespec* span), (set, info, span))
HEDDLE_REFUSED_UNLESS_SIMULATED(sigsuspend, (const sigset_t* set), (set))
HEDDLE_REFUSED(int, posix_spawn,
               (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* variables),
               (id, path, actions, attributes, words, variables))
HEDDLE_REFUSED(int, posix_spawnp,
               (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* variables),
               (id, path, actions, attributes, words, variables))
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_EXEC(name, parameters, arguments) \
  int name parameters noexcept {                 \
    prepare_for_exec();                          \
    return HEDDLE_REAL(name) arguments;          \
  }
#define HEDDLE_EXEC_LIST(name, call)                            \
  int name(const char* path, const char* first, ...) noexcept { \
    std::va_list rest;                                          \
    va_start(rest, first);                                      \
    const std::vector<char*> words = words_of(first, rest);     \
    const int result = call;                                    \
    va_end(rest);                                               \
    return result;                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HEDDLE_EXEC(execv, (const char* path, char* const* words), (path, words))
HEDDLE_EXEC(execvp, (const char* path, char* const* words), (path, words))
HEDDLE_EXEC(execve, (const char* path, char* const* words, char* const* variables), (path, words, variables))
HEDDLE_EXEC(execvpe, (const char* path, char* const* words, char* const* variables), (path, words, variables))
HEDDLE_EXEC(fexecve, (int file, char* const* words, char* const* variables), (file, words, variables))
HEDDLE_EXEC_LIST(execl, execv(path, words.data()))
HEDDLE_EXEC_LIST(execlp, execvp(path, words.data()))
HEDDLE_EXEC_LIST(execle, execve(path, words.data(), va_arg(rest, char**)))
// clang-format on

// A real vfork cannot return through a wrapper.
pid_t vfork() noexcept { return fork(); }

}  // extern "C"
