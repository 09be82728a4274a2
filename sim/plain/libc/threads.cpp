// Starting and ending threads, and what each has for its own.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/sync/threads.hpp"
#include "plain/thread_locals.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

extern "C" {

int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_create)(id, attributes, routine, argument);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  *id = start_thread(*call, routine, argument, state == PTHREAD_CREATE_JOINABLE);
  return 0;
}

int pthread_join(pthread_t id, void** result) {
  const Call call;
  return call ? join_thread(*call, id, result, never) : HEDDLE_REAL(pthread_join)(id, result);
}

int pthread_tryjoin_np(pthread_t id, void** result) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_tryjoin_np)(id, result);
  return join_thread(*call, id, result, no_wait);
}

int pthread_timedjoin_np(pthread_t id, void** result, const timespec* time) {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_timedjoin_np)(id, result, time);
  return join_thread(*call, id, result, virtual_time(call->run, CLOCK_REALTIME, *time));
}

int pthread_detach(pthread_t id) noexcept {
  const Call call;
  return call ? detach_thread(*call, id) : HEDDLE_REAL(pthread_detach)(id);
}

void pthread_exit(void* result) {
  if (!Call()) HEDDLE_REAL(pthread_exit)(result);
  exit_thread(*this_thread, result);
}

int sched_yield() noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sched_yield)();
  heddle::yield();
  return 0;
}

// A task has no OS thread to name, pin or prioritise.
int pthread_setname_np(pthread_t id, const char* name) noexcept {
  return Call() ? 0 : HEDDLE_REAL(pthread_setname_np)(id, name);
}

int pthread_setaffinity_np(pthread_t id, std::size_t size, const cpu_set_t* set) noexcept {
  return Call() ? 0 : HEDDLE_REAL(pthread_setaffinity_np)(id, size, set);
}

int pthread_setschedparam(pthread_t id, int policy, const sched_param* parameter) noexcept {
  return Call() ? 0 : HEDDLE_REAL(pthread_setschedparam)(id, policy, parameter);
}

pid_t gettid() noexcept {
  constexpr pid_t first_id = 1000;
  const Call call;
  return call ? first_id + static_cast<pid_t>(call->id) : HEDDLE_REAL(gettid)();
}

int pthread_key_create(pthread_key_t* key, Destructor destructor) noexcept {
  const int error = HEDDLE_REAL(pthread_key_create)(key, destructor);
  if (error == 0) add_key(*key, destructor);
  return error;
}

int pthread_key_delete(pthread_key_t key) noexcept {
  remove_key(key);
  return HEDDLE_REAL(pthread_key_delete)(key);
}

int __cxa_thread_atexit_impl(Destructor destructor, void* object, void* module) {
  // Also for a variable that a generator uses, since its block is reset after the run.
  if (this_thread == nullptr)
    return HEDDLE_REAL(__cxa_thread_atexit_impl)(destructor, object, module);
  this_thread->destructors.emplace_back(destructor, object);
  return 0;
}

}  // extern "C"
