// Starting, cancelling and ending threads, and their keys, of POSIX and of C11.
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include "plain/clocks.hpp"
#include "plain/libc/c11.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/sync/threads.hpp"
#include "plain/thread_locals.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

StackRequest stack_request_in(const pthread_attr_t& attributes) {
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  // glibc keeps the top of the stack, which is null unless the program has set one.
  const bool has_own = reinterpret_cast<std::uintptr_t>(lowest) + size != 0;
  return {size, has_own ? static_cast<std::byte*>(lowest) : nullptr};
}

void apply_attributes(Thread& self, Thread& thread, const pthread_attr_t& attributes) {
  Heritage& heritage = thread.heritage;
  pthread_attr_getguardsize(&attributes, &thread.guard_size);
  if (sigset_t mask; pthread_attr_getsigmask_np(&attributes, &mask) == 0) {
    heritage.blocked_signals = mask;
    self.runtime.signal_masks().on_change(self);
  }
  if (int inherits = 0; pthread_attr_getinheritsched(&attributes, &inherits) == 0 &&
                        inherits == PTHREAD_EXPLICIT_SCHED) {
    sched_param parameter{};
    pthread_attr_getschedparam(&attributes, &parameter);
    pthread_attr_getschedpolicy(&attributes, &heritage.policy);
    heritage.priority = parameter.sched_priority;
  }
  // Every bit is set if the program has chosen none.
  if (cpu_set_t set; pthread_attr_getaffinity_np(&attributes, sizeof set, &set) == 0 &&
                     CPU_COUNT(&set) != CPU_SETSIZE)
    heritage.affinity =
        std::pmr::polymorphic_allocator<>(&self.memory.storage).new_object<cpu_set_t>(set);
}

int create_thread(Thread& self, pthread_t* id, const pthread_attr_t* attributes, Routine routine) {
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  Thread* thread = start_thread(
      self, routine, attributes != nullptr ? stack_request_in(*attributes) : StackRequest{},
      state == PTHREAD_CREATE_JOINABLE);
  if (thread == nullptr) return EAGAIN;
  if (attributes != nullptr) apply_attributes(self, *thread, *attributes);
  *id = id_of(*thread);
  return 0;
}

int join_until(pthread_t id, void** result, Expiry expiry) {
  return as_cancellation_point([&](Thread& self) { return join_thread(self, id, result, expiry); });
}

}  // namespace

extern "C" {

int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_create)(id, attributes, routine, argument);
  return create_thread(*call, id, attributes, {.posix = routine, .argument = argument});
}

int pthread_join(pthread_t id, void** result) {
  if (!Call()) return HEDDLE_REAL(pthread_join)(id, result);
  return join_until(id, result, {});
}

int pthread_tryjoin_np(pthread_t id, void** result) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_tryjoin_np)(id, result);
  return join_thread(*call, id, result, {no_wait});
}

int pthread_clockjoin_np(pthread_t id, void** result, clockid_t clock, const timespec* time) {
  if (!Call()) return HEDDLE_REAL(pthread_clockjoin_np)(id, result, clock, time);
  return can_time_waits(clock) ? join_until(id, result, expiry_at(*this_thread, clock, time))
                               : EINVAL;
}

int pthread_timedjoin_np(pthread_t id, void** result, const timespec* time) {
  return pthread_clockjoin_np(id, result, CLOCK_REALTIME, time);
}

int pthread_detach(pthread_t id) noexcept {
  const Call call;
  return call ? detach_thread(*call, id) : HEDDLE_REAL(pthread_detach)(id);
}

void pthread_exit(void* result) {
  if (!Call()) HEDDLE_REAL(pthread_exit)(result);
  exit_thread(*this_thread, result);
}

int pthread_cancel(pthread_t id) {
  if (!Call()) return HEDDLE_REAL(pthread_cancel)(id);
  const int error = cancel_thread(*Call(), id);
  act_on_asynchronous_cancellation(*this_thread);
  return error;
}

void pthread_testcancel() {
  if (!Call()) return HEDDLE_REAL(pthread_testcancel)();
  as_cancellation_point([](Thread& self) {
    self.run.step(self.task.self, Op::peek);
    return ETIMEDOUT;
  });
}

int pthread_setcancelstate(int state, int* old) {
  if (!Call()) return HEDDLE_REAL(pthread_setcancelstate)(state, old);
  if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
  const bool was_enabled =
      std::exchange(this_thread->cancel.enabled, state == PTHREAD_CANCEL_ENABLE);
  if (old != nullptr) *old = was_enabled ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE;
  act_on_asynchronous_cancellation(*this_thread);
  return 0;
}

int pthread_setcanceltype(int type, int* old) {
  if (!Call()) return HEDDLE_REAL(pthread_setcanceltype)(type, old);
  if (type != PTHREAD_CANCEL_DEFERRED && type != PTHREAD_CANCEL_ASYNCHRONOUS) return EINVAL;
  const bool was_asynchronous =
      std::exchange(this_thread->cancel.asynchronous, type == PTHREAD_CANCEL_ASYNCHRONOUS);
  if (old != nullptr)
    *old = was_asynchronous ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
  act_on_asynchronous_cancellation(*this_thread);
  return 0;
}

// <sched.h> says that it does not throw, which would keep cancellation from unwinding it.
int yield_or_unwind() asm("sched_yield");
int yield_or_unwind() {
  if (!Call()) return HEDDLE_REAL(sched_yield)();
  if (const Call call; call) heddle::yield();
  act_on_asynchronous_cancellation(*this_thread);
  return 0;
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

int thrd_create(thrd_t* id, thrd_start_t routine, void* argument) {
  const Call call;
  if (!call) return HEDDLE_REAL(thrd_create)(id, routine, argument);
  return c11_result(create_thread(*call, id, nullptr, {.c11 = routine, .argument = argument}));
}

int thrd_join(thrd_t id, int* result) {
  void* wide = nullptr;
  const int error = pthread_join(id, &wide);
  if (error == 0 && result != nullptr)
    *result = static_cast<int>(reinterpret_cast<std::intptr_t>(wide));
  return c11_result(error);
}

int thrd_detach(thrd_t id) { return c11_result(pthread_detach(id)); }
void thrd_exit(int result) { pthread_exit(reinterpret_cast<void*>(std::intptr_t{result})); }
void thrd_yield() { yield_or_unwind(); }
int tss_create(tss_t* key, tss_dtor_t destructor) {
  return c11_result(pthread_key_create(key, destructor));
}
void tss_delete(tss_t key) { pthread_key_delete(key); }
void call_once(once_flag* flag, void (*initialise)()) { pthread_once(&flag->__data, initialise); }

}  // extern "C"
