// What Linux keeps for each thread: its number, name, stack, signal mask and priority.
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstring>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// Gives what `work` gives for the thread with this id.
template <class Work>
int with_thread(Thread& self, pthread_t id, Work work) {
  Thread* thread = self.runtime.find_thread(id);
  return thread != nullptr ? work(*thread) : ESRCH;
}

int set_name(Thread& thread, const char* name) {
  auto& kept = thread.heritage.name = {};
  std::memcpy(kept.data(), name, strnlen(name, kept.size() - 1));
  return 0;
}

int set_schedule(Thread& thread, int policy, int priority) {
  if (const int least = sched_get_priority_min(policy);
      least < 0 || priority < least || priority > sched_get_priority_max(policy))
    return EINVAL;
  thread.heritage.policy = policy;
  thread.heritage.priority = priority;
  return 0;
}

int describe_thread(const Thread& thread, pthread_attr_t* attributes) {
  const Heritage& heritage = thread.heritage;
  const sched_param parameter{heritage.priority};
  pthread_attr_init(attributes);
  pthread_attr_setdetachstate(attributes,
                              thread.joinable ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
  pthread_attr_setstack(attributes, thread.visible_stack.data(), thread.visible_stack.size());
  pthread_attr_setguardsize(attributes, thread.guard_size);
  pthread_attr_setschedpolicy(attributes, heritage.policy);
  pthread_attr_setschedparam(attributes, &parameter);
  return 0;
}

}  // namespace

extern "C" {

pid_t gettid() noexcept {
  const Call call;
  return call ? system_id_of(*call) : HEDDLE_REAL(gettid)();
}

int pthread_setname_np(pthread_t id, const char* name) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_setname_np)(id, name);
  if (std::strlen(name) >= call->heritage.name.size()) return ERANGE;
  return with_thread(*call, id, [&](Thread& thread) { return set_name(thread, name); });
}

int pthread_getname_np(pthread_t id, char* name, std::size_t size) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_getname_np)(id, name, size);
  if (size < call->heritage.name.size()) return ERANGE;
  return with_thread(*call, id, [&](const Thread& thread) {
    std::ranges::copy(thread.heritage.name, name);
    return 0;
  });
}

int prctl(int option, ...) noexcept {
  std::array<unsigned long, 4> arguments{};
  std::va_list list;
  va_start(list, option);
  for (unsigned long& argument : arguments) argument = va_arg(list, unsigned long);
  va_end(list);
  if (const Call call; call && (option == PR_SET_NAME || option == PR_GET_NAME)) {
    auto* name = reinterpret_cast<char*>(arguments[0]);
    if (option == PR_SET_NAME) return set_name(*call, name);
    std::ranges::copy(call->heritage.name, name);
    return 0;
  }
  return HEDDLE_REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

int pthread_getattr_np(pthread_t id, pthread_attr_t* attributes) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_getattr_np)(id, attributes);
  return with_thread(*call, id,
                     [&](const Thread& thread) { return describe_thread(thread, attributes); });
}

// Unless the program has chosen one, glibc would give the machine's limit.
int pthread_attr_getstacksize(const pthread_attr_t* attributes, std::size_t* size) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_attr_getstacksize)(attributes, size);
  void* lowest = nullptr;
  pthread_attr_getstack(attributes, &lowest, size);
  if (*size == 0) *size = call->run.rules.stack_size;
  return 0;
}

int getrlimit(__rlimit_resource_t resource, rlimit* limit) noexcept {
  const Call call;
  if (!call || resource != RLIMIT_STACK) return HEDDLE_REAL(getrlimit)(resource, limit);
  *limit = call->runtime.process().stack_limit.value_or(
      rlimit{call->run.rules.stack_size, RLIM_INFINITY});
  return 0;
}

int setrlimit(__rlimit_resource_t resource, const rlimit* limit) noexcept {
  const Call call;
  if (!call || resource != RLIMIT_STACK) return HEDDLE_REAL(setrlimit)(resource, limit);
  if (limit->rlim_cur > limit->rlim_max) return through_errno(EINVAL);
  call->runtime.process().stack_limit = *limit;
  return 0;
}

int getrlimit64(__rlimit_resource_t resource, rlimit64* limit) noexcept {
  return getrlimit(resource, reinterpret_cast<rlimit*>(limit));
}

int setrlimit64(__rlimit_resource_t resource, const rlimit64* limit) noexcept {
  return setrlimit(resource, reinterpret_cast<const rlimit*>(limit));
}

// A priority is kept and told, but the search alone decides who runs.
int pthread_setschedparam(pthread_t id, int policy, const sched_param* parameter) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_setschedparam)(id, policy, parameter);
  return with_thread(*call, id, [&](Thread& thread) {
    return set_schedule(thread, policy, parameter->sched_priority);
  });
}

int pthread_setschedprio(pthread_t id, int priority) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_setschedprio)(id, priority);
  return with_thread(*call, id, [&](Thread& thread) {
    return set_schedule(thread, thread.heritage.policy, priority);
  });
}

int pthread_getschedparam(pthread_t id, int* policy, sched_param* parameter) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_getschedparam)(id, policy, parameter);
  return with_thread(*call, id, [&](const Thread& thread) {
    *policy = thread.heritage.policy;
    parameter->sched_priority = thread.heritage.priority;
    return 0;
  });
}

int pthread_getcpuclockid(pthread_t id, clockid_t* clock) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_getcpuclockid)(id, clock);
  return with_thread(*call, id, [&](const Thread& thread) {
    *clock = cpu_clock_of(thread);
    return thread.exited->open ? ESRCH : 0;
  });
}

}  // extern "C"
