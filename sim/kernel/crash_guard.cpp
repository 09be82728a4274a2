#include "kernel/crash_guard.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "kernel/kernel.hpp"
#include "kernel/real_lock.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t handler_stack_size = std::size_t{256} << 10;
constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

RealLock installing;
int guards = 0;
std::array<struct sigaction, NSIG> earlier_actions;

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (Kernel* kernel = running_kernel; kernel != nullptr && kernel->in_task()) {
    const Stack stack = kernel->task().fiber.stack;
    const auto* address = static_cast<const std::byte*>(info->si_addr);
    if (signal == SIGSEGV && address < stack.data() &&
        address >= stack.data() - StackPool::guard_size)
      kernel->crash_by_overflow();
    kernel->crash("crash", fmt::format("{} got SIG{} ({})", kernel->task().name,
                                       sigabbrev_np(signal), sigdescr_np(signal)));
  }
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  raise(signal);
}

}  // namespace

// AddressSanitizer has more to say about a crash than we have.
CrashGuard::CrashGuard() {
  if (Switcher::sanitized()) return;
  stack_ =
      mmap(nullptr, handler_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t own{.ss_sp = stack_, .ss_flags = 0, .ss_size = handler_stack_size};
  sigaltstack(stack_ != MAP_FAILED ? &own : nullptr, &earlier_stack_);

  const std::lock_guard lock(installing);
  if (guards++ != 0) return;
  for (const int signal : fatal_signals) catch_also(signal);
}

void CrashGuard::catch_also(int signal) {
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  // The handler never returns, so the signal must not stay blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
}

CrashGuard::~CrashGuard() {
  if (stack_ == nullptr) return;
  sigaltstack(&earlier_stack_, nullptr);
  munmap(stack_, handler_stack_size);

  const std::lock_guard lock(installing);
  if (--guards != 0) return;
  for (const int signal : fatal_signals)
    sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
}

}  // namespace heddle::detail

// Takes the place of glibc's, so that a failed assert is reported once and not in every run of the
// shrinker.
extern "C" [[gnu::weak, noreturn]] void __assert_fail(const char* assertion, const char* file,
                                                      unsigned line,
                                                      const char* function) noexcept {
  using heddle::detail::running_kernel;
  if (running_kernel != nullptr && running_kernel->in_task()) {
    running_kernel->crash("assert", fmt::format("assert({}) failed", assertion));
  }
  std::fprintf(stderr, "%s: %s:%u: %s: Assertion `%s' failed.\n", program_invocation_short_name,
               file, line, function, assertion);
  std::abort();
}
