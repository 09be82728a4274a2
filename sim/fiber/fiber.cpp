#include "fiber/fiber.hpp"

#include <cxxabi.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdlib>

extern "C" {
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
[[gnu::weak]] void __asan_handle_no_return();
[[gnu::weak]] void* __asan_get_current_fake_stack();
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
[[gnu::weak]] void __lsan_ignore_object(const void*);
}

namespace heddle::detail {
namespace {

[[gnu::no_sanitize_address]] void ignore_leaks(void* begin, void* end, void* fake_stack) {
  for (auto* word = static_cast<void**>(begin); word < end; ++word) {
    __lsan_ignore_object(*word);
    void* frame_begin = nullptr;
    void* frame_end = nullptr;
    if (fake_stack != nullptr &&
        __asan_addr_is_in_fake_stack(fake_stack, *word, &frame_begin, &frame_end) != nullptr) {
      ignore_leaks(frame_begin, frame_end, nullptr);
    }
  }
}

}  // namespace

Switcher::Switcher()
    : exceptions_(reinterpret_cast<Exceptions*>(abi::__cxa_get_globals())),
      errno_(&errno),
      has_wrfsbase_((getauxval(AT_HWCAP2) & 2) != 0) {}

void Switcher::prepare(Fiber& fiber, std::size_t reserved, void (*entry)(Transfer)) {
  const std::size_t size = fiber.stack.size() - reserved;
  fiber.context = boost::context::detail::make_fcontext(fiber.stack.data() + size, size, entry);
}

void Switcher::begin(Transfer from) {
  arrive(from, nullptr);
  *exceptions_ = {};
  *errno_ = 0;
}

[[gnu::no_sanitize_address]] void Switcher::leave(Fiber& from, Fiber& to) const {
  if (sanitized()) {
    // The frames left behind would stay poisoned for the stack's next user.
    __asan_handle_no_return();
    __sanitizer_start_switch_fiber(nullptr, to.stack.data(), to.stack.size());
  }
  if (to.tls != nullptr) use_tls(to.tls);
  boost::context::detail::jump_fcontext(to.context, &from);
  std::abort();
}

void Switcher::use_tls_slowly([[maybe_unused]] void* block) {
#ifdef __x86_64__
  long result = SYS_arch_prctl;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(0x1002 /* ARCH_SET_FS */), "S"(block)
               : "rcx", "r11", "memory");
#endif
}

void Switcher::finish_sanitized_switch(Fiber& from, void* fake_stack) {
  const void* bottom = nullptr;
  std::size_t size = 0;
  __sanitizer_finish_switch_fiber(fake_stack, &bottom, &size);
  // This is how the bounds of the OS thread's own stack become known.
  if (from.stack.empty()) from.stack = {static_cast<std::byte*>(const_cast<void*>(bottom)), size};
}

void Switcher::forget_allocation(const void* block) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(block);
}

void Switcher::forget_frames(const Fiber& fiber) {
  // A signal handler is on another stack.
  if (__lsan_ignore_object != nullptr && sanitized()) {
    ignore_leaks(__builtin_frame_address(0), fiber.stack.data() + fiber.stack.size(),
                 sanitized() ? __asan_get_current_fake_stack() : nullptr);
  }
  while (exceptions_->caught != nullptr) abi::__cxa_end_catch();
}

}  // namespace heddle::detail
