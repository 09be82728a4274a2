#include "exec/fork_runner.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <system_error>

#include "plain/shared_heap.hpp"

namespace heddle::detail {
namespace {

constexpr off_t most_output = off_t{1} << 20;

[[noreturn]] void refuse(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

int reap(pid_t child) {
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string end_of_file(int descriptor) {
  const off_t size = lseek(descriptor, 0, SEEK_END);
  std::string text(static_cast<std::size_t>(std::clamp<off_t>(size, 0, most_output)), '\0');
  const ssize_t got = pread(descriptor, text.data(), text.size(), size - std::ssize(text));
  return got == std::ssize(text) ? text : "";
}

}  // namespace

Stack map_stack(bool shared) {
  constexpr std::size_t size = std::size_t{8} << 20;
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE,
           (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) refuse("cannot map a stack");
  return {static_cast<std::byte*>(memory), size};
}

void call_on(Stack stack, const std::function<void()>& work) {
  namespace context = boost::context::detail;
  const auto entry = [](Transfer from) {
    (*static_cast<const std::function<void()>*>(from.data))();
    context::jump_fcontext(from.fctx, nullptr);
  };
  context::jump_fcontext(context::make_fcontext(stack.data() + stack.size(), stack.size(), entry),
                         const_cast<std::function<void()>*>(&work));
}

ForkRunner::ForkRunner(Body program, Rules rules)
    : program_(std::move(program)),
      rules_(std::move(rules)),
      output_(memfd_create("heddle-output", MFD_CLOEXEC)),
      nowhere_(open("/dev/null", O_RDWR | O_CLOEXEC)),
      private_stack_(map_stack(false)) {
  if (output_ < 0 || nowhere_ < 0) refuse("cannot open a file for the program's output");
  dup2(nowhere_, STDIN_FILENO);
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTRAP, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGSYS})
    CrashGuard::catch_also(signal);
  // A buffer of its own, so that where the output goes has no effect on the program's heap.
  static std::array<char, BUFSIZ> buffer;
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
}

const Outcome& ForkRunner::run(Strategy& strategy, Journal* journal) {
  if (break_at_step != 0) {
    // A debugger would not follow the fork. There is only this one run to make.
    Kernel kernel(rules_);
    return outcome_ = kernel.run(program_, strategy, journal);
  }
  const bool keeps_output = journal != nullptr && journal->traced();
  if (keeps_output && (ftruncate(output_, 0) != 0 || lseek(output_, 0, SEEK_SET) != 0))
    refuse("cannot keep the program's output");
  reported_ = false;
  int status = 0;
  int error = 0;
  std::array<int, 2> done{};
  if (pipe2(done.data(), O_CLOEXEC) != 0) refuse("cannot open a pipe");
  call_on(private_stack_, [&] {
    // No atfork handlers and no allocator locks: the other threads here only ever sleep.
    const pid_t child = _Fork();
    if (child == 0) run_in_child(strategy, journal, done[1]);
    if (child < 0) error = errno;
    close(done[1]);
    for (char byte = 0; read(done[0], &byte, 1) < 0 && errno == EINTR;) {
    }
    close(done[0]);
    // Taking a process apart is slow, so the next run does not wait for that.
    reap(std::exchange(ending_child_, reported_ ? child : 0));
    if (ending_child_ == 0) status = reap(child);
  });
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot fork a run");
  if (!reported_) {
    // The shared memory may be half written, so the search cannot go on.
    throw RunLost(WIFSIGNALED(status)
                      ? fmt::format("a run was killed by SIG{}", sigabbrev_np(WTERMSIG(status)))
                      : "a run left heddle's control, by exec or a raw system call");
  }
  if (keeps_output) outcome_.output = end_of_file(output_);
  return outcome_;
}

void ForkRunner::run_in_child(Strategy& strategy, Journal* journal, int done) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int output = journal != nullptr && journal->traced() ? output_ : nowhere_;
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  plain::enter_forked_run();
  {
    Kernel kernel(rules_);
    outcome_ = kernel.run(program_, strategy, journal);
  }
  // The program's thread may have died holding the stream's lock.
  fflush_unlocked(stdout);
  reported_ = true;
  close(done);
  syscall(SYS_exit_group, 0);
  std::abort();
}

}  // namespace heddle::detail
