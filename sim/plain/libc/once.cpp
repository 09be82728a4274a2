// Initialising once, and the reference counts of exceptions.
#include "plain/libc/once.hpp"

#include <pthread.h>

#include "plain/real.hpp"
#include "plain/sync/once.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

void heddle::detail::plain::order_exception_users() {
  if (const Call call; call) {
    call->acquire(call->memory.order.exceptions);
    call->release(call->memory.order.exceptions);
  }
}

extern "C" {

int pthread_once(pthread_once_t* once, void (*initialise)()) {
  constexpr pthread_once_t done = 2;  // As glibc has it.
  if (!Call()) return HEDDLE_REAL(pthread_once)(once, initialise);
  await_initialisation(*Call(), once);
  if (*once == done) return 0;
  begin_initialisation(*Call(), once);
  try {
    initialise();
  } catch (...) {
    end_initialisation(*Call(), once);
    throw;
  }
  *once = done;
  end_initialisation(*Call(), once);
  return 0;
}

int guard_acquire(long* guard) asm("__cxa_guard_acquire");
void guard_release(long* guard) noexcept asm("__cxa_guard_release");
void guard_abort(long* guard) noexcept asm("__cxa_guard_abort");
void end_catch() asm("__cxa_end_catch");
void release_exception(void* pointer) noexcept
    asm("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");

int guard_acquire(long* guard) {
  const Call call;
  if (!call) return HEDDLE_REAL_NAMED(guard_acquire, "__cxa_guard_acquire")(guard);
  await_initialisation(*call, guard);
  if ((*guard & 0xff) != 0) return 0;
  begin_initialisation(*call, guard);
  return 1;
}

void guard_release(long* guard) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL_NAMED(guard_release, "__cxa_guard_release")(guard);
  *guard = 1;
  end_initialisation(*call, guard);
}

void guard_abort(long* guard) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL_NAMED(guard_abort, "__cxa_guard_abort")(guard);
  end_initialisation(*call, guard);
}

void end_catch() {
  order_exception_users();
  HEDDLE_REAL_NAMED(end_catch, "__cxa_end_catch")();
}

void release_exception(void* pointer) noexcept {
  order_exception_users();
  HEDDLE_REAL_NAMED(release_exception, "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv")
  (pointer);
}

}  // extern "C"
