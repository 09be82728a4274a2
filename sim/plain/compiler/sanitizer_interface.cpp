// The functions of <sanitizer/common_interface_defs.h> and <sanitizer/allocator_interface.h> that
// ThreadSanitizer has. Those that steer its reports do nothing, since heddle makes its own.
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>

#include "memory/modules.hpp"
#include "plain/libc/heap_hooks.hpp"
#include "plain/region.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// Fills in `format` from the dynamic symbols, which know no source lines. The result is a list of
/// texts that ends with an empty one.
void describe_address(const void* address, std::string_view format, char* buffer,
                      std::size_t size) {
  const Call call;
  Dl_info found{};
  dladdr(address, &found);
  const auto known = [](const char* name) { return name != nullptr ? name : "<null>"; };
  std::string text;
  for (std::size_t index = 0; index < format.size(); ++index) {
    const bool is_field = format[index] == '%' && index + 1 < format.size();
    const char letter = format[is_field ? ++index : index];
    if (!is_field || letter == '%') {
      text += letter;
    } else if (letter == 'p') {
      text += fmt::format("{}", address);
    } else if (letter == 'f' || letter == 'F' || letter == 'g') {
      text += fmt::format("{}{}", letter == 'F' ? "in " : "", known(found.dli_sname));
    } else if (letter == 'm' || letter == 'M' || letter == 'L') {
      text += known(found.dli_fname);
    } else if (letter == 'o') {
      text += fmt::format("{:#x}", reinterpret_cast<std::uintptr_t>(address) -
                                       reinterpret_cast<std::uintptr_t>(found.dli_fbase));
    } else {
      text += letter == 's' || letter == 'S' ? "<null>" : "0";
    }
  }
  if (size == 0) return;
  const std::size_t length = text.copy(buffer, size - 1);
  std::fill_n(buffer + length, std::min<std::size_t>(2, size - length), '\0');
}

}  // namespace

extern "C" {

[[gnu::weak]] void __sanitizer_set_report_path(const char* /*path*/) {}
[[gnu::weak]] void __sanitizer_set_report_fd(void* /*descriptor*/) {}
[[gnu::weak]] const char* __sanitizer_get_report_path() { return ""; }
[[gnu::weak]] void __sanitizer_set_death_callback(void (* /*callback*/)()) {}
[[gnu::weak]] void __sanitizer_sandbox_on_notify(void* /*arguments*/) {}
[[gnu::weak]] void __sanitizer_purge_allocator() {}

[[gnu::weak]] void __sanitizer_report_error_summary(const char* summary) {
  std::fprintf(stderr, "%s\n", summary);
}

[[gnu::weak]] int __sanitizer_acquire_crash_state() {
  static constinit std::atomic<bool> taken{false};
  return taken.exchange(true) ? 0 : 1;
}

[[gnu::weak]] void __sanitizer_print_stack_trace() {
  const Call call;
  std::array<void*, 64> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
}

[[gnu::weak]] void __sanitizer_symbolize_pc(void* pc, const char* format, char* buffer,
                                            std::size_t size) {
  describe_address(pc, format, buffer, size);
}

[[gnu::weak]] void __sanitizer_symbolize_global(void* variable, const char* format, char* buffer,
                                                std::size_t size) {
  describe_address(variable, format, buffer, size);
}

[[gnu::weak]] int __sanitizer_get_module_and_offset_for_pc(void* pc, char* path, std::size_t size,
                                                           std::uintptr_t* offset) {
  Dl_info found{};
  if (dladdr(pc, &found) == 0) return 0;
  if (path != nullptr) describe_address(pc, "%m", path, size);
  if (offset != nullptr)
    *offset =
        reinterpret_cast<std::uintptr_t>(pc) - reinterpret_cast<std::uintptr_t>(found.dli_fbase);
  return 1;
}

[[gnu::weak]] std::size_t __sanitizer_get_estimated_allocated_size(std::size_t size) {
  return size;
}

[[gnu::weak]] int __sanitizer_get_ownership(const void* block) {
  const Arena* arena = Region::arena_of(block);
  return arena != nullptr && arena->is_block(block) ? 1 : 0;
}

[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const void* block) {
  return malloc_usable_size(const_cast<void*>(block));
}

[[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes() {
  return this_thread != nullptr ? Region::live_heap_bytes() : mallinfo2().uordblks;
}

[[gnu::weak]] std::size_t __sanitizer_get_heap_size() {
  return __sanitizer_get_current_allocated_bytes();
}

// ThreadSanitizer gives 1 for both, so that nobody divides by zero.
[[gnu::weak]] std::size_t __sanitizer_get_free_bytes() { return 1; }
[[gnu::weak]] std::size_t __sanitizer_get_unmapped_bytes() { return 1; }

[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(MallocHook on_malloc,
                                                            FreeHook on_free) {
  return install_heap_hooks(on_malloc, on_free);
}

}  // extern "C"
