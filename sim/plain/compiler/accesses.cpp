// What -fsanitize=thread calls for plain memory accesses.
#include <cstdlib>
#include <cstring>

#include "memory/modules.hpp"
#include "plain/instrumentation.hpp"
#include "plain/libc/strings.hpp"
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
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if constexpr (size == 16) {
    if (!try_fast_access<8, mode>(*self, number, pc)) return on_access(address, size, mode, pc);
    if (!try_fast_access<8, mode>(*self, number + 8, pc))
      on_access(static_cast<char*>(address) + 8, 8, mode, pc);
  } else if (!try_fast_access<size, mode>(*self, number, pc)) {
    on_access(address, size, mode, pc);
  }
}

void on_copy(void* to, const void* from, std::size_t size, std::uintptr_t pc) {
  on_access(from, size, Mode::read, pc | through_library);
  on_access(to, size, Mode::write, pc | through_library);
}

[[gnu::noinline]] void note_call(Thread& self, void* returns_to) {
  const ActiveCall call{reinterpret_cast<std::uintptr_t>(returns_to),
                        reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))};
  // `longjmp` leaves functions without a word.
  while (!self.calls.empty() && self.calls.back().frame <= call.frame) self.calls.pop_back();
  self.calls.push_back(call);
}

/// A library that is not instrumented says that it uses one of its objects, for the code at `pc`.
void on_external_access(void* object, void* pc, Mode mode, std::uintptr_t own_caller) {
  on_access(object, 1, mode, pc != nullptr ? reinterpret_cast<std::uintptr_t>(pc) : own_caller);
}

}  // namespace

#define HEDDLE_ACCESS(name, size, mode)                        \
  void __tsan_##name##size(void* address) {                    \
    on_small_access<size, Mode::mode>(address, HEDDLE_CALLER); \
  }
#define HEDDLE_ACCESS_FOR_CALLER(mode, size)                                    \
  void __tsan_##mode##size##_pc(void* address, void* pc) {                      \
    on_access(address, size, Mode::mode, reinterpret_cast<std::uintptr_t>(pc)); \
  }
#define HEDDLE_ACCESSES(size)                 \
  HEDDLE_ACCESS(read, size, read)             \
  HEDDLE_ACCESS(write, size, write)           \
  HEDDLE_ACCESS(unaligned_read, size, read)   \
  HEDDLE_ACCESS(unaligned_write, size, write) \
  HEDDLE_ACCESS_FOR_CALLER(read, size)        \
  HEDDLE_ACCESS_FOR_CALLER(write, size)
#define HEDDLE_UNALIGNED(bits)                                                       \
  std::uint##bits##_t __sanitizer_unaligned_load##bits(const void* address) {        \
    std::uint##bits##_t value = 0;                                                   \
    on_access(address, sizeof value, Mode::read, HEDDLE_CALLER);                     \
    std::memcpy(&value, address, sizeof value);                                      \
    return value;                                                                    \
  }                                                                                  \
  void __sanitizer_unaligned_store##bits(void* address, std::uint##bits##_t value) { \
    on_access(address, sizeof value, Mode::write, HEDDLE_CALLER);                    \
    std::memcpy(address, &value, sizeof value);                                      \
  }

extern "C" {

// The program may define these.
[[gnu::weak]] void __tsan_on_initialize();
[[gnu::weak]] int __tsan_on_finalize(int failed);

// The constructor of each instrumented file calls this.
void __tsan_init() {
  register_instrumented(HEDDLE_CALLER);
  note_instrumented_file(HEDDLE_CALLER);
  static constinit bool is_first = true;
  if (!is_in_executable(HEDDLE_CALLER) || !std::exchange(is_first, false)) return;
  if (__tsan_on_initialize != nullptr) __tsan_on_initialize();
  if (__tsan_on_finalize != nullptr) std::atexit([] { __tsan_on_finalize(0); });
}

HEDDLE_ACCESSES(1)
HEDDLE_ACCESSES(2)
HEDDLE_ACCESSES(4)
HEDDLE_ACCESSES(8)
HEDDLE_ACCESSES(16)
HEDDLE_UNALIGNED(16)
HEDDLE_UNALIGNED(32)
HEDDLE_UNALIGNED(64)

void __tsan_read_range(void* address, std::size_t size) {
  on_access(address, size, Mode::read, HEDDLE_CALLER);
}
void __tsan_write_range(void* address, std::size_t size) {
  on_access(address, size, Mode::write, HEDDLE_CALLER);
}
void __tsan_read_range_pc(void* address, std::size_t size, void* pc) {
  on_access(address, size, Mode::read, reinterpret_cast<std::uintptr_t>(pc));
}
void __tsan_write_range_pc(void* address, std::size_t size, void* pc) {
  on_access(address, size, Mode::write, reinterpret_cast<std::uintptr_t>(pc));
}

// A tag only names a kind of object in ThreadSanitizer's reports.
void* __tsan_external_register_tag(const char* kind) { return const_cast<char*>(kind); }
void __tsan_external_register_header(void* /*tag*/, const char* /*header*/) {}
void __tsan_external_assign_tag(void* /*object*/, void* /*tag*/) {}
void __tsan_external_read(void* object, void* pc, void* /*tag*/) {
  on_external_access(object, pc, Mode::read, HEDDLE_CALLER);
}
void __tsan_external_write(void* object, void* pc, void* /*tag*/) {
  on_external_access(object, pc, Mode::write, HEDDLE_CALLER);
}

void __tsan_vptr_read(void** table) { on_access(table, sizeof *table, Mode::read, HEDDLE_CALLER); }

// A destructor stores the pointer that is there already, often before it joins a thread that uses
// it.
void __tsan_vptr_update(void** table, void* next) {
  if (*table != next) on_access(table, sizeof *table, Mode::write, HEDDLE_CALLER);
}

void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  on_copy(to, from, size, HEDDLE_CALLER);
  return copy_unobserved(to, from, size);
}

void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  on_copy(to, from, size, HEDDLE_CALLER);
  return copy_unobserved(to, from, size);
}

void* __tsan_memset(void* to, int byte, std::size_t size) {
  on_access(to, size, Mode::write, HEDDLE_CALLER | through_library);
  return fill_unobserved(to, byte, size);
}

// The call stack of an earlier access is wanted only for a report, and for suppressions.
void __tsan_func_entry(void* caller) {
  Thread* self = this_thread;
  if (self != nullptr && self->tracks_calls) [[unlikely]]
    note_call(*self, caller);
}

void __tsan_func_exit() {
  Thread* self = this_thread;
  if (self != nullptr && !self->calls.empty()) [[unlikely]]
    self->calls.pop_back();
}

}  // extern "C"
