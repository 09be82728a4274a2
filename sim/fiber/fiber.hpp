// The context switch, with everything that must follow a task across it.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "fiber/stack_pool.hpp"

// Weak, so that one build of heddle serves programs with and without AddressSanitizer.
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);

namespace heddle::detail {

using Transfer = boost::context::detail::transfer_t;

struct Fiber {
  boost::context::detail::fcontext_t context = nullptr;
  Stack stack;
  void* tls = nullptr;         ///< Its own thread-local block, if fibers have them.
  void* fake_stack = nullptr;  ///< AddressSanitizer's, while the fiber is suspended.
};

class Switcher {
 public:
  /// Binds to the calling OS thread.
  Switcher();

  static bool sanitized() { return __builtin_expect(__sanitizer_start_switch_fiber != nullptr, 0); }

  /// Makes `fiber` start in `entry`, leaving the top `reserved` bytes of its stack alone.
  static void prepare(Fiber& fiber, std::size_t reserved, void (*entry)(Transfer));
  /// The first thing that `entry` calls.
  void begin(Transfer from);

  void jump(Fiber& from, Fiber& to) {
    const Exceptions exceptions = *exceptions_;
    const int error = *errno_;
    if (to.tls != nullptr) [[unlikely]]
      use_tls(to.tls);
    if (sanitized())
      __sanitizer_start_switch_fiber(&from.fake_stack, to.stack.data(), to.stack.size());
    arrive(jump_without_call(to.context, &from), from.fake_stack);
    *exceptions_ = exceptions;
    *errno_ = error;
  }

  /// Quicker than `std::uncaught_exceptions`, for a fiber without a thread-local block of its own.
  [[nodiscard]] bool is_unwinding() const { return exceptions_->uncaught != 0; }

  /// Jumps, never to come back.
  [[noreturn]] void leave(Fiber& from, Fiber& to) const;

  /// For a fiber whose frames will never be unwound: ends its active exception handlers and tells
  /// LeakSanitizer that what those frames own is lost on purpose. Call it on that fiber.
  void forget_frames(const Fiber& fiber);
  /// Tells LeakSanitizer that a block of the heap is lost on purpose.
  static void forget_allocation(const void* block);

 private:
  /// The Itanium ABI's `__cxa_eh_globals`.
  struct Exceptions {
    void* caught;
    unsigned uncaught;
  };

  /// `jump_fcontext` leaves by a jump. Were it entered by a call, the processor's stack of return
  /// addresses would be one off, and it would mispredict every return that follows a switch.
  static Transfer jump_without_call(boost::context::detail::fcontext_t to, void* data) {
#if defined(__x86_64__) && !defined(__APX_F__) && !defined(__AVX512F__)
    Transfer from{};
    // The 128 bytes are the red zone.
    asm volatile("sub $128, %%rsp; lea 1f(%%rip), %%rcx; push %%rcx; jmp *%%rax; 1: add $128, %%rsp"
                 : "=a"(from.fctx), "=d"(from.data), "+D"(to), "+S"(data)
                 : "a"(&boost::context::detail::jump_fcontext)
                 : "rcx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5",
                   "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
                   "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)",
                   "cc", "memory");
    return from;
#else
    return boost::context::detail::jump_fcontext(to, data);
#endif
  }
  static void use_tls_slowly(void* block);
  void use_tls(void* block) const {
    if (!has_wrfsbase_) return use_tls_slowly(block);
#ifdef __x86_64__
    asm volatile("wrfsbase %0" : : "r"(block) : "memory");
#endif
  }
  static void finish_sanitized_switch(Fiber& from, void* fake_stack);
  static void arrive(Transfer transfer, void* fake_stack) {
    auto& from = *static_cast<Fiber*>(transfer.data);
    if (sanitized()) finish_sanitized_switch(from, fake_stack);
    from.context = transfer.fctx;
  }

  Exceptions* exceptions_;
  int* errno_;
  bool has_wrfsbase_;
};

}  // namespace heddle::detail
