#include "kernel/crash_guard.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <exception>

#include "base/real_lock.hpp"
#include "kernel/failure.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t handler_stack_size = std::size_t{256} << 10;
constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

RealLock installing;
int guards = 0;
std::array<struct sigaction, NSIG> earlier_actions;

std::atomic<std::terminate_handler> earlier_terminate_handler{nullptr};

[[noreturn]] void on_terminate() {
  if (current_run != nullptr && current_run->in_task()) fail_on_terminate(*current_run);
  if (const std::terminate_handler earlier = earlier_terminate_handler) earlier();
  std::abort();
}

bool dies_if_heap_is_damaged = false;

void die_by(int signal) {
  std::signal(signal, SIG_DFL);
  raise(signal);
}

/// A timer interrupts an allocation that is merely held up once, and one that is stuck every time.
void on_allocation_interrupted(int signal) {
  constexpr int most_interruptions = 5;
  static constinit std::atomic<int> interruptions{0};
  if (++interruptions == most_interruptions) die_by(signal);
}

/// Kills the process by `signal` if the allocator crashes, or has been left locked by the crash
/// that is being handled. From now on, so does any further crash.
void require_working_heap(int signal) {
  for (const int fatal : fatal_signals) std::signal(fatal, SIG_DFL);
  std::signal(signal, SIG_DFL);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  std::signal(signal, on_allocation_interrupted);
  const itimerspec often{{0, 4'000'000}, {0, 4'000'000}};
  timer_settime(timer, 0, &often, nullptr);
  // Too large for the caches that the allocator uses without its lock.
  void* volatile block = ::operator new(4096);
  ::operator delete(block);
  timer_delete(timer);
  std::signal(signal, SIG_DFL);
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (current_run != nullptr && current_run->engine.threads)
    current_run->engine.threads->on_fatal_signal();
  // The parent makes the run again, and so finds out that the program was not to blame.
  if (dies_if_heap_is_damaged && info->si_code == SI_USER && info->si_pid != syscall(SYS_getpid))
    return die_by(signal);
  if (Execution* run = current_run; run != nullptr && run->in_task()) {
    if (dies_if_heap_is_damaged) require_working_heap(signal);
    const Stack stack = run->task().fiber.stack;
    const auto* address = static_cast<const std::byte*>(info->si_addr);
    if (signal == SIGSEGV && address < stack.data() &&
        address >= stack.data() - StackPool::guard_size)
      crash_by_stack_overflow(*run);
    crash(*run, "crash",
          fmt::format("{} got SIG{} ({})", run->task().name, sigabbrev_np(signal),
                      sigdescr_np(signal)));
  }
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  raise(signal);
}

}  // namespace

CrashGuard::CrashGuard() {
  if (const std::terminate_handler earlier = std::set_terminate(on_terminate);
      earlier != on_terminate)
    earlier_terminate_handler = earlier;
  // AddressSanitizer has more to say about a fatal signal than we have.
  if (Switcher::sanitized()) return;
  stack_ =
      mmap(nullptr, handler_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const stack_t own{.ss_sp = stack_, .ss_flags = 0, .ss_size = handler_stack_size};
  sigaltstack(stack_ != MAP_FAILED ? &own : nullptr, &earlier_stack_);

  const std::lock_guard lock(installing);
  if (guards++ != 0) return;
  for (const int signal : fatal_signals) catch_also(signal);
}

void CrashGuard::die_if_heap_is_damaged() { dies_if_heap_is_damaged = true; }

bool CrashGuard::is_own(const struct sigaction& action) { return action.sa_sigaction == on_signal; }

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
  using heddle::detail::current_run;
  if (current_run != nullptr && current_run->in_task())
    heddle::detail::crash(*current_run, "assert", fmt::format("assert({}) failed", assertion));
  std::fprintf(stderr, "%s: %s:%u: %s: Assertion `%s' failed.\n", program_invocation_short_name,
               file, line, function, assertion);
  std::abort();
}
