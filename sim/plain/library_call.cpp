#include "plain/library_call.hpp"

#include <dlfcn.h>

#include <cstring>
#include <cwchar>
#include <span>

#include "memory/benign_races.hpp"
#include "memory/call_stacks.hpp"
#include "memory/callers.hpp"
#include "plain/real.hpp"

// The linker makes these two for the section.
extern "C" heddle::detail::plain::LibraryFunction __start_heddle_library_functions[];
extern "C" heddle::detail::plain::LibraryFunction __stop_heddle_library_functions[];

namespace heddle::detail::plain {

[[gnu::noinline]] void* LibraryFunction::look_up() { return find_real(address, name); }

void prepare_library_calls() {
  for (LibraryFunction& function :
       std::span(+__start_heddle_library_functions, +__stop_heddle_library_functions))
    function.as<void()>();
  allow_races_on_libcxx_streams();
  // The names of libc++ are missing from most programs.
  dlerror();
  index_cxx_library();
}

[[gnu::noinline]] std::size_t LibraryCall::extent_of(const char* text, std::size_t most) {
  const Call call;
  return std::min(most, strnlen(text, most) + 1);
}

[[gnu::noinline]] std::size_t LibraryCall::extent_of(const wchar_t* text, std::size_t most) {
  std::size_t length = 0;
  while (length < most && text[length++] != 0) {
  }
  return length;
}

[[gnu::noinline]] std::uintptr_t LibraryCall::caller() const {
  const Call call;
  return instrumented_caller(slot_);
}

[[gnu::noinline]] void LibraryCall::note(const std::uintptr_t* slot, const void* address,
                                         std::size_t size, Mode mode) {
  const Call call;
  if (!call || size == 0) return;
  RaceDetector& races = call->memory.races;
  // What comes before the first thread races with nothing, and to find the caller takes time.
  if (call->memory.order.slots.size() == 1 && !races.is_freed(address)) return;
  if (const std::uintptr_t pc = instrumented_caller(slot); pc != 0)
    races.plain_access(*call, address, size, mode, pc | through_library);
}

}  // namespace heddle::detail::plain
