// Linked into every program that heddle-cc builds. Under `heddle exec` it takes over before the
// program's first initialiser, and never returns; otherwise it does nothing.
#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "check/investigate.hpp"
#include "check/report_text.hpp"
#include "check/roll_call.hpp"
#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "exec/framework_runner.hpp"
#include "exec/protocol.hpp"
#include "exec/restoring_runner.hpp"
#include "exec/saved_files.hpp"
#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "plain/os/dispatch.hpp"
#include "plain/real.hpp"
#include "plain/sync/threads.hpp"
#include "plain/thread_locals.hpp"
#include "record/record.hpp"
#include "render/words.hpp"
#include "runner/recovery_runner.hpp"
#include "supervision/debugger.hpp"
#include "supervision/reports.hpp"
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
void end_run(int status) {
  const plain::Call call;
  if (!call) return;
  call->run.step(call->run.clock, Op::exit);
  if ((status & 0xff) != 0) {
    fail(call->run, call->run.rules.framework != Framework::none ? "assert" : "exit_status",
         fmt::format("{} {}", exited_with_status, status & 0xff));
  }
  plain::os::on_program_exit(*call);
  end_without_failure(call->run, Ending::passed);
}

void end_run_at_exit(int status, void* /*unused*/) {
  // This is how `exit` itself would flush the streams, just after the last handler.
  if (plain::Call() && current_run->rules.private_disk != 0) fcloseall();
  end_run(status);
}

/// Those of a recovery. They are never freed, like a program's own.
char** recovery_words(char* name, const std::vector<std::string>& arguments) {
  auto** words = static_cast<char**>(std::calloc(arguments.size() + 2, sizeof(char*)));
  words[0] = name;
  for (std::size_t index = 0; index < arguments.size(); ++index)
    words[index + 1] = strdup(arguments[index].c_str());
  return words;
}

void run_program(int count, char** words) {
  if (const Execution& run = *current_run; run.boot->number != 0 && run.rules.recover) {
    count = static_cast<int>(run.rules.recover->size()) + 1;
    words = recovery_words(words[0], *run.rules.recover);
  }
  // Registered first, so it runs after the program's own handlers and static destructors.
  on_exit(end_run_at_exit, nullptr);
  const Initialiser* initialiser = std::find(__init_array_start, __init_array_end, take_over);
  while (++initialiser != __init_array_end) (*initialiser)(count, words, environ);
  plain::run_main([=] { return program_main(count, words, environ); });
}

auto real_exit() { return HEDDLE_REAL(exit); }

/// What is looked up on first use would otherwise be looked up again in every forked run.
void look_up_real_functions() {
  real_exit();
  syscall(SYS_getpid);
}

void prepare_standard_streams() {
  const int nothing = open("/dev/null", O_RDONLY);
  dup2(nothing, STDIN_FILENO);
  if (nothing != STDIN_FILENO) close(nothing);
  // A buffer of its own, so that where the output goes has no effect on the program's heap.
  static std::array<char, BUFSIZ> buffer;
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
}

std::string name_of_command(int count, char** words) {
  std::string name = std::filesystem::path(words[0]).filename();
  for (int index = 1; index < count; ++index) (name += ' ') += words[index];
  return name;
}

Framework framework_of_program() {
  const auto* name = std::ranges::find(framework_names, environment(framework_variable));
  return name != framework_names.end() ? static_cast<Framework>(name - framework_names.begin())
                                       : Framework::none;
}

std::string name_of_search(int count, char** words) {
  const std::string test = environment(test_variable);
  return test.empty() ? name_of_command(count, words) : test;
}

Investigation skipped_test(const std::string& name, const std::string& reason) {
  Investigation investigation;
  investigation.report.name = name;
  report_skip(investigation.report, printable(name), reason);
  return investigation;
}

/// Only a limit that the user has given is a failure to reach.
Rules rules_of_program(const Options& options) {
  Rules rules = rules_of(options);
  rules.step_limit_fails = !environment("HEDDLE_MAX_STEPS").empty();
  if (const std::string text = environment(recover_variable); !text.empty())
    rules.recover = split_arguments(text);
  if (const std::string model = environment("HEDDLE_DISK"); !model.empty())
    rules.disk_model = parse_disk_model(model, "HEDDLE_DISK");
  if (!environment(test_variable).empty()) rules.framework = framework_of_program();
  return rules;
}

Investigation explore(int count, char** words, SupervisorLink* supervisor) {
  Options options{.stack_size = std::uint64_t{8} << 20, .max_stall = usual_stall};
  // A forked run costs as much as a hundred in process.
  options.shrink_runs = 2000;
  options.max_steps = 100'000'000;
  apply_environment(options);
  const std::string path = environment("HEDDLE_REPLAY");
  const std::optional<Trace> trace =
      path.empty() ? std::nullopt : std::optional(load_trace(path, Reading::without_events));
  const RunMode mode{supervisor, trace ? break_step_for_replay(trace->steps()) : 0, true};

  const Origin origin{.kind = "exec",
                      .name = trace && trace->rules.framework != Framework::none
                                  ? trace->origin.name
                                  : name_of_search(count, words)};
  answer_roll_call(origin.name);
  SupervisedRunner boots([=]() noexcept { run_program(count, words); },
                         trace ? trace->rules : rules_of_program(options),
                         {make_thread_runtime(mode)}, mode);
  RestoringRunner restoring(boots, mode, environment(no_restore_variable).empty());
  RecoveryRunner recovering(restoring);
  FrameworkRunner runner(recovering, trace ? Framework::none : framework_of_program());
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTRAP, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGSYS})
    CrashGuard::catch_also(signal);
  look_up_real_functions();
  prepare_standard_streams();

  const Subject subject{.runner = runner,
                        .origin = origin,
                        .replay_prefix = environment(exec_variable) + " replay ",
                        .supervisor = supervisor,
                        .is_test = !environment(test_variable).empty()};
  if (trace) {
    Investigation replayed{replay(subject, *trace, path, !environment("HEDDLE_NEAR").empty()), {}};
    if (const std::string folder = environment(files_variable); !folder.empty())
      save_files(recovering.last_remains(), folder, replayed);
    return replayed;
  }
  if (!SweepWorker::is_wanted(supervisor)) return investigate(subject, options);
  SweepWorker(*supervisor).work_on(origin.name, subject, options);
  end_process();
}

/// "" unless `error` says that the system had too little to give.
std::string describe_shortage(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return lack_of_memory;
  const auto* refusal = dynamic_cast<const std::system_error*>(&error);
  if (refusal == nullptr || (refusal->code() != std::errc::not_enough_memory &&
                             refusal->code() != std::errc::resource_unavailable_try_again))
    return "";
  return fmt::format("{}; raise the limits of the machine or of ulimit", error.what());
}

void take_over(int count, char** words, char** /*variables*/) {
  if (std::getenv(exec_variable) == nullptr) return;
  // Or each simulated thread of each run would have the C library map a heap for heddle's objects.
  mallopt(M_ARENA_MAX, 1);
  SupervisorLink* supervisor = SupervisorLink::find();
  try {
    send_report(supervisor, explore(count, words, supervisor));
  } catch (const TestSkipped& skip) {
    if (SweepWorker::is_wanted(supervisor)) send_error(supervisor, skip.what());
    send_report(supervisor, skipped_test(name_of_search(count, words), skip.what()));
  } catch (const std::exception& error) {
    const std::string shortage = describe_shortage(error);
    if (shortage.empty() || SweepWorker::is_wanted(supervisor))
      send_error(supervisor, shortage.empty() ? error.what() : shortage);
    send_report(supervisor, investigation_given_up(name_of_search(count, words), shortage));
  }
}

}  // namespace
}  // namespace heddle::detail

extern "C" {

void exit(int status) noexcept {
  using namespace heddle::detail;
  if (plain::Call()) {
    // Other threads may run before the static destructors, as well as after them.
    if (const plain::Call call; call) call->run.step(call->run.clock, Op::exit);
    plain::destroy_thread_locals(*plain::this_thread);
  }
  real_exit()(status);
  std::abort();
}

void _exit(int status) {
  heddle::detail::end_run(status);
  HEDDLE_REAL(_exit)(status);
  std::abort();
}

void _Exit(int status) noexcept { _exit(status); }

void quick_exit(int status) noexcept {
  heddle::detail::end_run(status);
  HEDDLE_REAL(quick_exit)(status);
  std::abort();
}

}  // extern "C"
