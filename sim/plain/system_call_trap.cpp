#include "plain/system_call_trap.hpp"

#include <sys/prctl.h>
#include <ucontext.h>

#include <cerrno>
#include <csignal>

#include "kernel/failure.hpp"
#include "plain/thread.hpp"

// The only code whose system calls are not trapped. Unwinders know the second function by its
// bytes, as long as it has no frame information, and gdb by "sigaction" in its name.
asm(R"(
  .pushsection .text
  .globl heddle_system_call, heddle_sigaction_return, heddle_untrapped_end
  .hidden heddle_system_call, heddle_sigaction_return, heddle_untrapped_end
  .type heddle_system_call, @function
heddle_system_call:
  .cfi_startproc
  mov %rdi, %rax
  mov %rsi, %r11
  mov (%r11), %rdi
  mov 8(%r11), %rsi
  mov 16(%r11), %rdx
  mov 24(%r11), %r10
  mov 32(%r11), %r8
  mov 40(%r11), %r9
  syscall
  ret
  .cfi_endproc
  .size heddle_system_call, . - heddle_system_call
  nop
  .type heddle_sigaction_return, @function
heddle_sigaction_return:
  .byte 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0
  syscall
  ud2
  .size heddle_sigaction_return, . - heddle_sigaction_return
heddle_untrapped_end:
  .popsection
)");

extern "C" {
[[gnu::visibility("hidden")]] void heddle_sigaction_return();
[[gnu::visibility("hidden")]] void heddle_untrapped_end();
}

namespace heddle::detail::plain {
namespace {

/// `struct sigaction` as Linux has it.
struct KernelAction {
  void (*handler)(int, siginfo_t*, void*);
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

constexpr unsigned long has_restorer = 0x04000000;
/// A trap while SIGSYS is blocked would kill the process.
constexpr std::uint64_t trap_signal_bit = signal_bit(SIGSYS);

// It runs on the thread's own stack, so other threads can run before it returns.
void on_system_call(int /*signal*/, siginfo_t* info, void* data) {
  constexpr int from_dispatch = 2;
  auto& context = *static_cast<ucontext_t*>(data);
  greg_t* registers = context.uc_mcontext.gregs;
  Thread* self = this_thread;
  if (info->si_code != from_dispatch) {
    if (self != nullptr)
      crash(self->run, "crash", self->task.name + " got SIGSYS (Bad system call)");
    std::abort();
  }
  const long number = registers[REG_RAX];
  if (number == SYS_rt_sigreturn) {
    registers[REG_RIP] = reinterpret_cast<greg_t>(heddle_sigaction_return);
    return;
  }
  const Registers arguments =
      registers_of(registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], registers[REG_R10],
                   registers[REG_R8], registers[REG_R9]);
  if (self == nullptr || self->in_runtime || self->run.in_generator() || self->run.ended()) {
    registers[REG_RAX] = pass_trapped_call(number, arguments);
  } else {
    const int error = errno;
    const std::uint64_t step = self->run.steps();
    registers[REG_RAX] =
        handle_trapped_call(number, arguments, static_cast<std::uintptr_t>(registers[REG_RIP]));
    errno = error;
    if (self->run.steps() != step)
      raw_system_call(SYS_rt_sigprocmask, SIG_BLOCK, 0, &context.uc_sigmask,
                      sizeof trap_signal_bit);
  }
  // To return puts back the mask and the stack for signals that the context has.
  if (number == SYS_rt_sigprocmask)
    raw_system_call(SYS_rt_sigprocmask, SIG_BLOCK, 0, &context.uc_sigmask, sizeof trap_signal_bit);
  if (number == SYS_sigaltstack) raw_system_call(SYS_sigaltstack, 0, &context.uc_stack);
}

}  // namespace

bool SystemCallTrap::install() {
  const KernelAction action{on_system_call, SA_SIGINFO | SA_NODEFER | has_restorer,
                            heddle_sigaction_return, 0};
  const auto begin = reinterpret_cast<std::uintptr_t>(heddle_system_call);
  const auto end = reinterpret_cast<std::uintptr_t>(heddle_untrapped_end);
  return raw_system_call(SYS_rt_sigaction, SIGSYS, &action, 0, sizeof action.mask) == 0 &&
         raw_system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &trap_signal_bit, 0,
                         sizeof trap_signal_bit) == 0 &&
         unwatched_system_call(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, begin,
                               end - begin, &is_on_) == 0;
}

long pass_trapped_call(long number, Registers arguments) {
  KernelAction action{};
  std::uint64_t mask = 0;
  if (number == SYS_rt_sigaction && arguments[0].as<int>() == SIGSYS) {
    if (KernelAction* old = arguments[2]) *old = {};
    return 0;
  }
  if (const KernelAction* given = arguments[1]; number == SYS_rt_sigaction && given != nullptr) {
    action = {given->handler, given->flags | has_restorer, heddle_sigaction_return,
              given->mask & ~trap_signal_bit};
    arguments[1] = Register::of(&action);
  }
  if (const std::uint64_t* given = arguments[1]; number == SYS_rt_sigprocmask && given != nullptr) {
    mask = *given & ~trap_signal_bit;
    arguments[1] = Register::of(&mask);
  }
  return make_system_call(number, arguments);
}

}  // namespace heddle::detail::plain
