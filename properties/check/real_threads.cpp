// For programs that are not instrumented. The objects for instrumented ones leave this file out.
//
// A real thread that a task starts would run beside the simulation, unseen. So the functions that
// start threads are defined here: they end such a run without a verdict, and otherwise pass
// through. They are weak, so a program may still define its own.
#include <dlfcn.h>
#include <fmt/format.h>
#include <mqueue.h>
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstring>

#include "check/thread_mode.hpp"
#include "kernel/failure.hpp"
#include "kernel/teardown.hpp"

using StartThread = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

namespace __interception {
/// What the `pthread_create` of a sanitizer goes on to call. It is visible only if the sanitizer is
/// linked statically, as Clang does, and then that `pthread_create` wins over the one below.
[[gnu::weak]] extern StartThread* real_pthread_create;
}  // namespace __interception

/// glibc's own, for a static executable, in which `dlsym` finds nothing.
extern "C" [[gnu::weak]] StartThread __pthread_create;

namespace heddle::detail {
namespace {

// It needs `__pthread_create`, which a weak reference alone would not bring into the executable.
[[gnu::used]] const auto user_of_glibcs_own = &mq_notify;

/// The run in which this OS thread is running a task, unless that has ended.
Execution* undecided_run() {
  Execution* run = current_run;
  return run != nullptr && run->in_task() && !run->ended() ? run : nullptr;
}

/// The task goes on.
void end_over_real_thread(Execution& run) {
  run.outcome.message = fmt::format(
      "{} started a real thread, which heddle cannot control in a program that is not "
      "instrumented. Call heddle_instrument(TARGET) in CMake, or use heddle::spawn. A thread that "
      "is no part of the test can be started before it.",
      run.task().name);
  run.end(Ending::uncontrolled);
}

/// For a caller that might ignore an error, and wait for the thread for ever.
[[noreturn]] void abandon_starter(Execution& run) {
  end_over_real_thread(run);
  run.watches.abort();
  await_teardown(run);
  abandon_task(run);
}

bool is_in_std_thread(const void* code) {
  Dl_info place{};
  return dladdr(code, &place) != 0 && place.dli_sname != nullptr &&
         std::strstr(place.dli_sname, "_M_start_thread") != nullptr;
}

/// A sanitizer is halfway through its bookkeeping by now, so the thread is allowed to start.
[[gnu::constructor(101)]] void follow_static_sanitizer() {
  if (&__interception::real_pthread_create == nullptr) return;
  static StartThread* const real = __interception::real_pthread_create;
  if (real == nullptr) return;
  __interception::real_pthread_create = [](pthread_t* id, const pthread_attr_t* attributes,
                                           void* (*routine)(void*), void* argument) {
    if (Execution* run = undecided_run()) end_over_real_thread(*run);
    return real(id, attributes, routine, argument);
  };
}

}  // namespace

std::unique_ptr<ThreadRuntime> make_thread_runtime(const RunMode& /*mode*/) { return nullptr; }

bool simulates_threads() { return false; }

std::set<std::string> uninstrumented_parts(bool /*whole_program*/) { return {}; }

}  // namespace heddle::detail

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak, gnu::visibility("default")]] int pthread_create(pthread_t* id,
                                                             const pthread_attr_t* attributes,
                                                             void* (*routine)(void*),
                                                             void* argument) noexcept {
  using namespace heddle::detail;
  if (Execution* run = undecided_run()) {
    if (!is_in_std_thread(__builtin_return_address(0))) abandon_starter(*run);
    end_over_real_thread(*run);
    await_teardown(*run);
    // std::thread throws, which unwinds the task. After EAGAIN, std::async would go on.
    return EPERM;
  }
  static auto* const next = reinterpret_cast<StartThread*>(dlsym(RTLD_NEXT, "pthread_create"));
  return (next != nullptr ? next : __pthread_create)(id, attributes, routine, argument);
}

[[gnu::weak, gnu::visibility("default")]] int thrd_create(thrd_t* id, thrd_start_t routine,
                                                          void* argument) {
  using namespace heddle::detail;
  if (Execution* run = undecided_run()) abandon_starter(*run);
  static auto* const next =
      reinterpret_cast<decltype(&thrd_create)>(dlsym(RTLD_NEXT, "thrd_create"));
  if (next != nullptr) return next(id, routine, argument);
  // In a static executable. `thrd_join` takes only the low half of the result.
  const auto as_posix = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void*>(routine));
  return pthread_create(id, nullptr, as_posix, argument) == 0 ? thrd_success : thrd_error;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
