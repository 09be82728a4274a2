// Linked into every program that heddle-cc builds. Under `heddle exec` it takes over before the
// program's first initialiser, and never returns; otherwise it does nothing.
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "check/instrumented.hpp"
#include "check/investigate.hpp"
#include "check/report_json.hpp"
#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "check/supervisor.hpp"
#include "exec/fork_runner.hpp"
#include "exec/protocol.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/shared_heap.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "sweep/worker.hpp"

using Initialiser = void (*)(int, char**, char**);

extern "C" {
extern const Initialiser __init_array_start[];
extern const Initialiser __init_array_end[];
int program_main(int, char**, char**) asm("main");
}

namespace heddle::detail {
namespace {

void take_over(int count, char** words, char** variables);

// Sorts before every initialiser that a program can have.
[[gnu::used, gnu::section(".init_array.00001")]] const Initialiser first_initialiser = take_over;

/// Threads that are still alive are no failure.
void end_run(int status, void* /*unused*/) {
  const plain::Call call;
  if (!call) return;
  call->kernel.step(call->kernel.clock(), Op::exit);
  if ((status & 0xff) != 0)
    call->kernel.fail("exit_status",
                      fmt::format("the program exited with status {}", status & 0xff));
  call->kernel.end_quietly(Ending::passed);
}

void run_program(int count, char** words) {
  // Registered first, so it runs after the program's own handlers and static destructors.
  on_exit(end_run, nullptr);
  const Initialiser* initialiser = std::find(__init_array_start, __init_array_end, take_over);
  while (++initialiser != __init_array_end) (*initialiser)(count, words, environ);
  std::exit(program_main(count, words, environ));
}

auto real_exit() { return HEDDLE_REAL(exit); }

/// What is looked up on first use would otherwise be looked up again in every forked run.
void warm_up() {
  prepare_for_plain_threads();
  BodyRunner runner([] {}, {});
  replay_choices(runner, {}, {});
  real_exit();
  syscall(SYS_getpid);
}

Investigation explore(int count, char** words) {
  Options options{.stack_size = std::uint64_t{8} << 20, .max_stall = usual_stall};
  // A forked run costs as much as a hundred in process.
  options.shrink_runs = 2000;
  apply_environment(options);
  const std::string path = environment("HEDDLE_REPLAY");
  const std::optional<Trace> trace =
      path.empty() ? std::nullopt : std::optional(load_trace(path, Reading::without_events));
  if (trace) arm_breakpoint(trace->steps());
  const bool works = is_worker();

  Origin origin{.kind = "exec", .name = std::filesystem::path(words[0]).filename()};
  for (int index = 1; index < count; ++index) (origin.name += ' ') += words[index];
  ForkRunner runner([=]() noexcept { run_program(count, words); },
                    trace ? trace->rules : rules_of(options));
  const Subject subject{runner, origin, environment(exec_variable) + " replay "};
  const bool near = !environment("HEDDLE_NEAR").empty();
  warm_up();
  try {
    if (trace) return {replay(subject, *trace, path, near), {}};
    if (!works) return investigate(subject, options);
    work_on(origin.name, subject, options);
    leave();
  } catch (const RunLost& lost) {
    // The sweep finds out whether it was the run's own doing.
    if (works) raise(SIGKILL);
    Report report;
    report.name = origin.name;
    report.seed = trace ? trace->seed : options.seed.value_or(0);
    tell_no_verdict(report, title_of(origin), lost.what());
    return {report, {}};
  }
}

void take_over(int count, char** words, char** /*variables*/) {
  if (std::getenv(exec_variable) == nullptr) return;
  call_on(map_stack(true), [=] {
    try {
      plain::share_heap();
      send_report(explore(count, words));
    } catch (const std::exception& error) {
      send_error(error.what());
    }
  });
}

}  // namespace
}  // namespace heddle::detail

extern "C" {

void exit(int status) noexcept {
  using namespace heddle::detail;
  if (plain::Call()) {
    // Other threads may run before the static destructors, as well as after them.
    if (const plain::Call call; call) call->kernel.step(call->kernel.clock(), Op::exit);
    plain::Runtime::run_destructors(*plain::this_thread);
  }
  real_exit()(status);
  std::abort();
}

void _exit(int status) {
  heddle::detail::end_run(status, nullptr);
  HEDDLE_REAL(_exit)(status);
  std::abort();
}

void _Exit(int status) noexcept { _exit(status); }

void quick_exit(int status) noexcept {
  heddle::detail::end_run(status, nullptr);
  HEDDLE_REAL(quick_exit)(status);
  std::abort();
}

}  // extern "C"
