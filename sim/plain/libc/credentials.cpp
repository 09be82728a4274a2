// Changing the user or the group, as a server does once it has its port. glibc would wait for every
// thread to follow, and a forked run lacks the real ones whose thread-local blocks it uses.
#include <grp.h>
#include <unistd.h>

#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail::plain;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_FOR_ONE_THREAD(name, parameters, arguments, ...)                                    \
  extern "C" int name parameters noexcept {                                                        \
    if (!Call() || !this_thread->runtime.runs_whole_program()) return HEDDLE_REAL(name) arguments; \
    return through_errno(static_cast<int>(-raw_system_call(__VA_ARGS__)));                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HEDDLE_FOR_ONE_THREAD(setuid, (uid_t id), (id), SYS_setuid, id)
HEDDLE_FOR_ONE_THREAD(setgid, (gid_t id), (id), SYS_setgid, id)
HEDDLE_FOR_ONE_THREAD(seteuid, (uid_t id), (id), SYS_setresuid, -1, id, -1)
HEDDLE_FOR_ONE_THREAD(setegid, (gid_t id), (id), SYS_setresgid, -1, id, -1)
HEDDLE_FOR_ONE_THREAD(setreuid, (uid_t real, uid_t id), (real, id), SYS_setreuid, real, id)
HEDDLE_FOR_ONE_THREAD(setregid, (gid_t real, gid_t id), (real, id), SYS_setregid, real, id)
HEDDLE_FOR_ONE_THREAD(setresuid, (uid_t real, uid_t id, uid_t saved), (real, id, saved), SYS_setresuid, real, id, saved)
HEDDLE_FOR_ONE_THREAD(setresgid, (gid_t real, gid_t id, gid_t saved), (real, id, saved), SYS_setresgid, real, id, saved)
HEDDLE_FOR_ONE_THREAD(setgroups, (size_t count, const gid_t* ids), (count, ids), SYS_setgroups, count, ids)
// clang-format on
