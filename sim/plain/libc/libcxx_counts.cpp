// The reference counts that libc++ changes outside its headers.
#include "memory/instrumented_atomic.hpp"
#include "plain/libc/once.hpp"
#include "plain/library_call.hpp"
#include "plain/real.hpp"

namespace heddle::detail::plain {

/// The block behind a `shared_ptr`, as libc++'s ABI has it.
struct SharedCounts {
  const void* virtual_table;
  long owners;
  long weak_owners;
};

HEDDLE_REPLACE_SYMBOL(void, release_weak, "_ZNSt3__119__shared_weak_count14__release_weakEv",
                      (SharedCounts * counts)) {
  if (const Call call; call) {
    long* count = &counts->weak_owners;
    // Before the real one, which may free the block.
    AtomicOperation(call->memory, *call,
                    {count, sizeof *count, Op::update, std::memory_order_acq_rel}, HEDDLE_CALLER)
        .finish(true);
    call->memory.races.location_at(count, "atomic").value = static_cast<std::uint64_t>(*count - 1);
  }
  real_release_weak()(counts);
}

HEDDLE_REPLACE_SYMBOL(SharedCounts*, lock_weak, "_ZNSt3__119__shared_weak_count4lockEv",
                      (SharedCounts * counts)) {
  const Call call;
  if (!call) return real_lock_weak()(counts);
  AtomicOperation operation(call->memory, *call,
                            {&counts->owners, sizeof counts->owners, Op::update}, HEDDLE_CALLER);
  SharedCounts* locked = real_lock_weak()(counts);
  operation.finish(locked != nullptr);
  return locked;
}

HEDDLE_REPLACE_SYMBOL(void, drop_exception, "__cxa_decrement_exception_refcount",
                      (void* exception)) {
  if (exception != nullptr) order_exception_users();
  real_drop_exception()(exception);
}

}  // namespace heddle::detail::plain
