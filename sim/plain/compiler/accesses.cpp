// What -fsanitize=thread calls for plain memory accesses.
#include <cstring>

#include "memory/modules.hpp"
#include "plain/instrumentation.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

[[gnu::flatten, gnu::noinline]] void on_access(const volatile void* address, std::size_t size,
                                               Mode mode, std::uintptr_t pc) {
  if (const Call call; call && size != 0)
    call->memory.races.plain_access(*call, address, size, mode, pc);
}

template <std::size_t size, Mode mode>
[[gnu::always_inline]] inline void on_small_access(void* address, std::uintptr_t pc) {
  const Thread* self = this_thread;
  if (self == nullptr || self->in_runtime) return;
  if (!try_fast_access<size, mode>(*self, reinterpret_cast<std::uintptr_t>(address), pc))
    on_access(address, size, mode, pc);
}

void on_copy(void* to, const void* from, std::size_t size, std::uintptr_t pc) {
  on_access(from, size, Mode::read, pc);
  on_access(to, size, Mode::write, pc);
}

}  // namespace

#define HEDDLE_ACCESS(name, size, mode)                        \
  void __tsan_##name##size(void* address) {                    \
    on_small_access<size, Mode::mode>(address, HEDDLE_CALLER); \
  }
#define HEDDLE_ACCESSES(size)               \
  HEDDLE_ACCESS(read, size, read)           \
  HEDDLE_ACCESS(write, size, write)         \
  HEDDLE_ACCESS(unaligned_read, size, read) \
  HEDDLE_ACCESS(unaligned_write, size, write)

extern "C" {

// The constructor of each instrumented file calls this.
void __tsan_init() {
  register_instrumented(HEDDLE_CALLER);
  note_instrumented_file(HEDDLE_CALLER);
}

HEDDLE_ACCESSES(1)
HEDDLE_ACCESSES(2)
HEDDLE_ACCESSES(4)
HEDDLE_ACCESSES(8)
HEDDLE_ACCESSES(16)

void __tsan_read_range(void* address, std::size_t size) {
  on_access(address, size, Mode::read, HEDDLE_CALLER);
}
void __tsan_write_range(void* address, std::size_t size) {
  on_access(address, size, Mode::write, HEDDLE_CALLER);
}
void __tsan_vptr_read(void** table) { on_access(table, sizeof *table, Mode::read, HEDDLE_CALLER); }

// A destructor stores the pointer that is there already, often before it joins a thread that uses
// it.
void __tsan_vptr_update(void** table, void* next) {
  if (*table != next) on_access(table, sizeof *table, Mode::write, HEDDLE_CALLER);
}

void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  on_copy(to, from, size, HEDDLE_CALLER);
  return std::memcpy(to, from, size);
}

void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  on_copy(to, from, size, HEDDLE_CALLER);
  return std::memmove(to, from, size);
}

void* __tsan_memset(void* to, int byte, std::size_t size) {
  on_access(to, size, Mode::write, HEDDLE_CALLER);
  return std::memset(to, byte, size);
}

// The call stack of an earlier access is wanted only in a run that is for a report.
void __tsan_func_entry(void* caller) {
  Thread* self = this_thread;
  if (self != nullptr && self->keeps_calls) [[unlikely]]
    self->calls.push_back(reinterpret_cast<std::uintptr_t>(caller));
}

void __tsan_func_exit() {
  Thread* self = this_thread;
  if (self != nullptr && !self->calls.empty()) [[unlikely]]
    self->calls.pop_back();
}

void __tsan_acquire(void* address) {
  if (const Call call; call)
    call->acquire(call->memory.races.location_at(address, "annotation").released);
}

void __tsan_release(void* address) {
  if (const Call call; call)
    call->release(call->memory.races.location_at(address, "annotation").released);
}

void AnnotateHappensAfter(const char* /*file*/, int /*line*/, void* address) {
  __tsan_acquire(address);
}
void AnnotateHappensBefore(const char* /*file*/, int /*line*/, void* address) {
  __tsan_release(address);
}

// Libraries use these to explain their fences and hand-made locks, which need no explaining here.
#define HEDDLE_IGNORED(name) \
  [[gnu::weak]] void name() {}
// clang-format off
HEDDLE_IGNORED(AnnotateIgnoreReadsBegin) HEDDLE_IGNORED(AnnotateIgnoreReadsEnd)
HEDDLE_IGNORED(AnnotateIgnoreWritesBegin) HEDDLE_IGNORED(AnnotateIgnoreWritesEnd)
HEDDLE_IGNORED(AnnotateIgnoreSyncBegin) HEDDLE_IGNORED(AnnotateIgnoreSyncEnd)
HEDDLE_IGNORED(AnnotateBenignRace) HEDDLE_IGNORED(AnnotateBenignRaceSized)
HEDDLE_IGNORED(AnnotateRWLockCreate) HEDDLE_IGNORED(AnnotateRWLockDestroy)
HEDDLE_IGNORED(AnnotateRWLockAcquired) HEDDLE_IGNORED(AnnotateRWLockReleased)
HEDDLE_IGNORED(AnnotateNewMemory) HEDDLE_IGNORED(AnnotateThreadName)
HEDDLE_IGNORED(__tsan_mutex_create) HEDDLE_IGNORED(__tsan_mutex_destroy)
HEDDLE_IGNORED(__tsan_mutex_pre_lock) HEDDLE_IGNORED(__tsan_mutex_post_lock)
HEDDLE_IGNORED(__tsan_mutex_pre_unlock) HEDDLE_IGNORED(__tsan_mutex_post_unlock)
HEDDLE_IGNORED(__tsan_mutex_pre_signal) HEDDLE_IGNORED(__tsan_mutex_post_signal)
HEDDLE_IGNORED(__tsan_mutex_pre_divert) HEDDLE_IGNORED(__tsan_mutex_post_divert)
HEDDLE_IGNORED(__tsan_ignore_thread_begin) HEDDLE_IGNORED(__tsan_ignore_thread_end)
// clang-format on

}  // extern "C"
