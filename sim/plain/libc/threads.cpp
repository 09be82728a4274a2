// Starting and ending threads, and what each has for its own.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <climits>

#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/shared_heap.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

using Destructor = void (*)(void*);

/// Unwinds a thread for `pthread_exit`.
struct ThreadExit {};

void no_destructor(void* /*value*/) {}

std::array<std::atomic<Destructor>, PTHREAD_KEYS_MAX> key_destructors;
std::atomic<pthread_key_t> key_limit{0};

void run_routine(void* (*routine)(void*), void* argument) noexcept {
  try {
    void* result = routine(argument);
    this_thread->result = result;
  } catch (const ThreadExit&) {
    // It has left its result.
  } catch (...) {
    std::terminate();
  }
}

int join(const Call& call, pthread_t id, void** result, Nanos deadline) {
  Thread* thread = call->thread_of(id);
  if (thread == call.self) return EDEADLK;
  if (thread == nullptr || !thread->joinable) return thread == nullptr ? ESRCH : EINVAL;
  if (!call->kernel.pass(thread->task.self, Op::join, thread->task.ended, deadline))
    return ETIMEDOUT;
  call.self->acquire(thread->clock);
  if (result != nullptr) *result = thread->result;
  call->retire(*thread);
  return 0;
}

}  // namespace

void plain::clear_keys() {
  for (pthread_key_t key = 0; key < key_limit; ++key) {
    if (key_destructors[key] != nullptr) pthread_setspecific(key, nullptr);
  }
}

void plain::run_key_destructors() {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (pthread_key_t key = 0; key < key_limit; ++key) {
      const Destructor destroy = key_destructors[key];
      void* value = destroy != nullptr ? pthread_getspecific(key) : nullptr;
      if (value == nullptr) continue;
      pthread_setspecific(key, nullptr);
      Runtime::call_at_exit(destroy, value);
    }
  }
}

extern "C" {

int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_create)(id, attributes, routine, argument);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  auto body = [routine, argument] { run_routine(routine, argument); };
  TaskState& task =
      call->kernel.spawn("thread" + std::to_string(call->kernel.task_count()), closure_of(body));
  task.code = call->code_of(routine, argument);
  auto& thread = *static_cast<Thread*>(task.thread);
  thread.joinable = state == PTHREAD_CREATE_JOINABLE;
  task.detached = !thread.joinable;
  *id = reinterpret_cast<pthread_t>(thread.block.base);
  return 0;
}

int pthread_join(pthread_t id, void** result) {
  const Call call;
  return call ? join(call, id, result, never) : HEDDLE_REAL(pthread_join)(id, result);
}

int pthread_tryjoin_np(pthread_t id, void** result) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_tryjoin_np)(id, result);
  const int error = join(call, id, result, -never);
  return error == ETIMEDOUT ? EBUSY : error;
}

int pthread_timedjoin_np(pthread_t id, void** result, const timespec* time) {
  const Call call;
  return call ? join(call, id, result, kernel_time(call->kernel, CLOCK_REALTIME, *time))
              : HEDDLE_REAL(pthread_timedjoin_np)(id, result, time);
}

int pthread_detach(pthread_t id) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_detach)(id);
  Thread* thread = call->thread_of(id);
  if (thread == nullptr || !std::exchange(thread->joinable, false)) return EINVAL;
  thread->task.detached = true;
  if (thread->task.finished()) call->retire(*thread);
  return 0;
}

void pthread_exit(void* result) {
  if (!Call()) HEDDLE_REAL(pthread_exit)(result);
  if (this_thread->id == 0) {
    if (const Call call; in_forked_run()) {
      call->outlive_other_threads(*call.self);
    } else {
      call->give_up("pthread_exit in the body of a check");
    }
    std::exit(0);
  }
  this_thread->result = result;
  throw ThreadExit{};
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
  return call ? first_id + static_cast<pid_t>(call.self->task.id) : HEDDLE_REAL(gettid)();
}

// The values of keys are the C library's, since each task has a real thread's block.
int pthread_key_create(pthread_key_t* key, Destructor destructor) noexcept {
  const int error = HEDDLE_REAL(pthread_key_create)(key, destructor);
  if (error != 0) return error;
  key_destructors[*key] = destructor != nullptr ? destructor : no_destructor;
  for (pthread_key_t limit = key_limit;
       limit <= *key && !key_limit.compare_exchange_weak(limit, *key + 1);) {
  }
  return 0;
}

int pthread_key_delete(pthread_key_t key) noexcept {
  if (key < key_destructors.size()) key_destructors[key] = nullptr;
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
