// Initialising once, and the reference counts of exceptions.
//
// Entering takes no step unless another thread is inside. A static is initialised only in the first
// run of a process, and that run must take the same steps as the rest.
#include <pthread.h>

#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// True if the caller is to initialise.
template <class Done>
bool enter_once(const Call& call, const void* address, Done done) {
  Sync& sync = call->sync_at(address, "initialisation");
  while (sync.owner != nullptr) call->kernel.wait_in(sync.waiters, sync.object, Op::wake, never);
  call->kernel.touch_everything();
  call.self->acquire(sync.clock);
  if (done()) return false;
  sync.owner = call.self;
  return true;
}

void leave_once(const Call& call, const void* address) {
  Sync& sync = call->sync_at(address, "initialisation");
  call.self->release(sync.clock);
  sync.owner = nullptr;
  sync.value.reset();
  call->kernel.notify_all(sync.waiters);
}

/// libstdc++ counts references to an exception where nobody can see, and the last one destroys it.
void order_exception_users() {
  if (const Call call; call) {
    call.self->acquire(call->exceptions_clock());
    call.self->release(call->exceptions_clock());
  }
}

}  // namespace

extern "C" {

int pthread_once(pthread_once_t* once, void (*initialise)()) {
  constexpr pthread_once_t done = 2;  // As glibc has it.
  if (!Call()) return HEDDLE_REAL(pthread_once)(once, initialise);
  if (!enter_once(Call(), once, [&] { return *once == done; })) return 0;
  try {
    initialise();
  } catch (...) {
    leave_once(Call(), once);
    throw;
  }
  *once = done;
  leave_once(Call(), once);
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
  return enter_once(call, guard, [&] { return (*guard & 0xff) != 0; }) ? 1 : 0;
}

void guard_release(long* guard) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL_NAMED(guard_release, "__cxa_guard_release")(guard);
  *guard = 1;
  leave_once(call, guard);
}

void guard_abort(long* guard) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL_NAMED(guard_abort, "__cxa_guard_abort")(guard);
  leave_once(call, guard);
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
