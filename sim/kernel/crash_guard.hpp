#pragma once

#include <csignal>
#include <cstddef>

namespace heddle::detail {

/// While any of these lives, a fatal signal or `std::terminate` in a task fails its run
/// instead of the process. Outside a task, both go to the handlers that were there before.
class CrashGuard {
 public:
  CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

  /// Makes one more signal fail the run that gets it, for the rest of the process.
  static void catch_also(int signal);

  /// Whether that is the handler which `catch_also` installs.
  static bool is_own(const struct sigaction& action);

  /// For a process that makes one run, and whose parent can report its death. If the run has
  /// damaged the heap so that not even a report can be made, the signal now kills the process.
  static void die_if_heap_is_damaged();

 private:
  void* stack_ = nullptr;  ///< For the handler, since a task's own may be full.
  stack_t earlier_stack_{};
};

}  // namespace heddle::detail
