#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <heddle/check.hpp>
#include <map>
#include <set>

#include "base/real_lock.hpp"
#include "check/investigate.hpp"
#include "check/report_text.hpp"
#include "check/roll_call.hpp"
#include "check/saved_traces.hpp"
#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "check/warnings.hpp"
#include "format/input_error.hpp"
#include "frameworks/assertions.hpp"
#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "record/record.hpp"
#include "render/words.hpp"
#include "supervision/debugger.hpp"
#include "supervision/reports.hpp"
#include "sweep/worker.hpp"

namespace heddle::detail {
namespace {

/// The trace that HEDDLE_REPLAY names. If no check claims it, the program must not seem to pass.
class ReplayRequest {
 public:
  ~ReplayRequest() {
    if (unclaimed_.empty() || SupervisorLink::find() != nullptr) return;
    std::fprintf(stderr,
                 "heddle: HEDDLE_REPLAY is a trace of \"%s\", but no check of that name ran\n",
                 printable(unclaimed_).c_str());
    std::fflush(nullptr);
    _exit(2);
  }

  bool is_for(const std::string& path, const std::string& name) {
    const Origin origin = load_origin(path);
    const bool fits = is_trace_of(origin, {.kind = "check", .name = name});
    const std::lock_guard lock(lock_);
    claimed_ |= fits;
    unclaimed_ = claimed_ ? "" : origin.name;
    return fits;
  }

 private:
  RealLock lock_;
  bool claimed_ = false;
  std::string unclaimed_;
};

/// The regressions folders of this program's checks. Only when it ends is it known which traces
/// belong to none of them.
class KeptTraces {
 public:
  ~KeptTraces() {
    // A program under test may fork, and its child may call `exit`.
    if (folders_.empty() || getpid() != process_) return;
    Origin own;
    identify_program(own);
    const auto accounted_for = [&](const Origin& saved) {
      return is_for_another_command(saved, own.program, own.arguments) ||
             std::ranges::any_of(checks_, [&](const std::string& name) {
               return is_trace_of(saved, {.kind = "check", .name = name});
             });
    };
    std::vector<Warning> warnings;
    for (const std::string& folder : folders_)
      add_warnings(warnings, unmatched_trace_warnings(folder, "check", accounted_for));
    std::fputs(warning_lines(warnings, "heddle: ").c_str(), stderr);
    if (warnings.empty() || !strict_ || !all_passed_) return;
    std::fputs(("heddle: " + strict_reason(warnings) + '\n').c_str(), stderr);
    std::fflush(nullptr);
    _exit(3);
  }

  void add(const Options& options, const Report& report) {
    const std::lock_guard lock(lock_);
    all_passed_ &= report.verdict != Verdict::failed;
    if (options.regressions.empty()) return;
    folders_.insert(from_anywhere(options.regressions));
    checks_.insert(options.name);
    strict_ |= options.strict;
  }

 private:
  RealLock lock_;
  pid_t process_ = getpid();
  std::set<std::string> folders_;
  std::set<std::string> checks_;
  bool strict_ = false;
  bool all_passed_ = true;
};

/// "test", then "test #2" and so on.
std::string numbered(const std::string& test, bool in_sweep = false) {
  static RealLock counting;
  static std::map<std::pair<std::string, bool>, std::uint64_t> counts;
  const std::lock_guard lock(counting);
  const std::uint64_t ordinal = ++counts[{test, in_sweep}];
  return ordinal == 1 ? test : fmt::format("{} #{}", test, ordinal);
}

/// The words that start this program as it was started, from any folder, but without arguments.
std::string restart_words() {
  const std::string folder = starting_folder();
  const std::string program = shell_word(program_invocation_name);
  if (folder.empty()) return ' ' + program;
  // `env` would take such a path for a variable.
  const char* starter = program.find('=') != std::string::npos ? R"(sh -c 'exec "$0" "$@"' )" : "";
  return fmt::format(" env -C {} {}{}", shell_word(folder), starter, program);
}

/// The command prints the warnings of all its results together, but a check prints its own.
Report with_warnings_in_text(Report report, bool strict) {
  if (report.warnings.empty()) return report;
  if (strict && report.passed())
    report_no_verdict(report, printable(report.name), strict_reason(report.warnings));
  const std::string details = report.details;
  set_summary(report, report.summary + warning_lines(report.warnings, "  "));
  if (!details.empty()) add_details(report, details);
  return report;
}

Report check_with(const Body& body, const Options& options) {
  static ReplayRequest request;
  const std::string path = environment("HEDDLE_REPLAY");
  const std::optional<Trace> trace = !path.empty() && request.is_for(path, options.name)
                                         ? std::optional(load_trace(path, Reading::without_events))
                                         : std::nullopt;

  const RunMode mode{.supervisor = SupervisorLink::find(),
                     .break_at = trace ? break_step_for_replay(trace->steps()) : 0,
                     .forks = options.fork_runs};
  SupervisedRunner runner(body, trace ? trace->rules : rules_of(options),
                          {make_thread_runtime(mode), translate_framework_exception}, mode);
  const Subject subject{
      runner, {.kind = "check", .name = options.name}, "HEDDLE_REPLAY=", restart_words()};
  if (SweepWorker::is_wanted(mode.supervisor)) {
    // The sweep has the results. A test runner has only to go on to the next check.
    static RealLock one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    static bool has_answered = false;
    if (!std::exchange(has_answered, true)) answer_roll_call(program_invocation_short_name);
    static SweepWorker worker(*mode.supervisor);
    worker.work_on(numbered(options.name, true), subject, options);
    Report skipped;
    skipped.name = options.name;
    return skipped;
  }
  if (trace) {
    Report report = replay(subject, *trace, path, !environment("HEDDLE_NEAR").empty());
    if (mode.supervisor != nullptr) send_report(mode.supervisor, {report, {}});
    return with_warnings_in_text(std::move(report), options.strict);
  }
  auto [report, errors, reach, is_interim] = investigate(subject, options);
  if (report.failure) remove_outdated_traces(*report.failure, nullptr);
  static KeptTraces kept;
  kept.add(options, report);
  for (const std::string& error : errors) add_details(report, "  " + printable(error) + '\n');
  if (report.passed() && !errors.empty()) throw InputError(errors.front());
  return with_warnings_in_text(std::move(report), options.strict);
}

}  // namespace

Report check_in(const std::string& test, std::optional<std::uint64_t> flag_seed, const Body& body,
                const Options& options) {
  // Such a test is run natively, where the check makes its own search.
  if (current_run != nullptr && current_run->rules.framework != Framework::none)
    stop_without_verdict(*current_run, fmt::format("{}, {}.", calls_check, beyond_control));
  if (current_run != nullptr)
    fail(*current_run, "misuse",
         "heddle::check was called inside another check; checks cannot be nested");
  if (!environment(recover_variable).empty())
    throw InputError(
        "--recover is for a whole program that is built with heddle-cc, not for a check");
  Options settings = options;
  apply_environment(settings);
  settings.strict |= environment_is_strict();
  validate(settings);
  if (flag_seed) settings.seed = flag_seed;
  if (settings.name.empty()) settings.name = numbered(test);
  return check_with(body, settings);
}

}  // namespace heddle::detail

heddle::Report heddle::check(const std::function<void()>& body, const Options& options,
                             std::source_location where) {
  // Compilers spell types and anonymous namespaces differently, so only the bare name is kept.
  std::string_view function = where.function_name();
  std::size_t open = function.find('(');
  while (open != std::string_view::npos &&
         function.substr(open).starts_with("(anonymous namespace)")) {
    open = function.find('(', open + 1);
  }
  function = function.substr(0, open);
  function.remove_prefix(function.find_last_of(" :*&") + 1);
  return detail::check_in(
      fmt::format("{}: {}", std::filesystem::path(where.file_name()).filename().string(), function),
      std::nullopt, body, options);
}
