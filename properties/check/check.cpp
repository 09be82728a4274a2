#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <heddle/check.hpp>
#include <map>

#include "base/real_lock.hpp"
#include "check/investigate.hpp"
#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "format/input_error.hpp"
#include "frameworks/assertions.hpp"
#include "kernel/failure.hpp"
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
    const bool fits = origin.kind == "check" && origin.name == name;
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

/// "test", then "test #2" and so on.
std::string numbered(const std::string& test, bool in_sweep = false) {
  static RealLock counting;
  static std::map<std::pair<std::string, bool>, std::uint64_t> counts;
  const std::lock_guard lock(counting);
  const std::uint64_t ordinal = ++counts[{test, in_sweep}];
  return ordinal == 1 ? test : fmt::format("{} #{}", test, ordinal);
}

Report check_with(const Body& body, const Options& options) {
  static ReplayRequest request;
  const std::string path = environment("HEDDLE_REPLAY");
  const std::optional<Trace> trace = !path.empty() && request.is_for(path, options.name)
                                         ? std::optional(load_trace(path, Reading::without_events))
                                         : std::nullopt;

  const RunMode mode{SupervisorLink::find(), trace ? break_step_for_replay(trace->steps()) : 0};
  SupervisedRunner runner(body, trace ? trace->rules : rules_of(options),
                          {make_thread_runtime(mode), translate_framework_exception}, mode);
  const Subject subject{runner,
                        {.kind = "check", .name = options.name},
                        "HEDDLE_REPLAY=",
                        ' ' + shell_word(program_invocation_name)};
  if (SweepWorker::is_wanted(mode.supervisor)) {
    // The sweep has the results. A test runner has only to go on to the next check.
    static RealLock one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    static SweepWorker worker(*mode.supervisor);
    worker.work_on(numbered(options.name, true), subject, options);
    Report skipped;
    skipped.name = options.name;
    return skipped;
  }
  if (trace) {
    Report report = replay(subject, *trace, path, !environment("HEDDLE_NEAR").empty());
    if (mode.supervisor != nullptr) send_report(mode.supervisor, {report, {}});
    return report;
  }
  auto [report, errors] = investigate(subject, options);
  for (const std::string& error : errors) add_details(report, "  " + printable(error) + '\n');
  if (report.passed() && !errors.empty()) throw InputError(errors.front());
  return std::move(report);
}

}  // namespace

Report check_in(const std::string& test, std::optional<std::uint64_t> flag_seed, const Body& body,
                const Options& options) {
  if (current_run != nullptr)
    fail(*current_run, "misuse",
         "heddle::check was called inside another check; checks cannot be nested");
  Options settings = options;
  apply_environment(settings);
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
