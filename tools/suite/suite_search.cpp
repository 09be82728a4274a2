#include "suite/suite_search.hpp"

#include <fmt/format.h>

#include <numeric>

#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "cli/interruption.hpp"
#include "cli/program.hpp"
#include "cli/program_search.hpp"
#include "kernel/no_verdict.hpp"
#include "record/framework_output.hpp"
#include "render/words.hpp"
#include "suite/native_run.hpp"

namespace heddle::detail {
namespace {

constexpr std::chrono::nanoseconds usual_time_for_test = std::chrono::seconds(10);
constexpr std::chrono::nanoseconds usual_time_for_native_run = std::chrono::minutes(10);

bool needs_native_run(const Report& report) {
  return report.verdict == Verdict::inconclusive &&
         report.reason.find(beyond_control) != std::string::npos;
}

void report_native_failure(Report& report, const NativeRun& run, Framework framework) {
  constexpr std::size_t most_output = 4000;
  const std::optional<FrameworkFailure> own = first_failure_in(run.output, framework);
  const std::string property = own ? "assert" : run.ending->property;
  const std::string message = own ? headline_of(*own) : "the test " + run.ending->cause;
  std::string output = run.output + run.errors;
  output.erase(0, output.size() - std::min(output.size(), most_output));
  output.erase(output.find_last_not_of('\n') + 1);
  report.verdict = Verdict::failed;
  report.failure = {.property = property, .message = message, .run = 1};
  set_summary(report, fmt::format("{}  {}: {}\n  It was run natively, and so has no trace: {}\n",
                                  failure_heading(printable(report.name)), property,
                                  indented(message, 4), printable(report.reason)));
  if (!output.empty())
    add_details(report, fmt::format("  output of this run\n    {}\n", indented(output, 4)));
}

}  // namespace

SuiteSearch::SuiteSearch(const Suite& suite, const Arguments& arguments, Results& results,
                         SearchPool::Plan plan)
    : suite_(suite),
      results_(results),
      limits_(limits_of(arguments)),
      runs_(resolve_options({}, arguments.search).runs),
      // Tests that change the real files may get in each other's way.
      jobs_(arguments.suite.real_files && !arguments.jobs ? 1 : count_workers(arguments.jobs)),
      has_budget_(plan.time_budget || has_given_runs(arguments.search)),
      pool_(std::move(plan)) {}

std::vector<std::size_t> SuiteSearch::all_tests() const {
  std::vector<std::size_t> tests(suite_.names().size());
  std::iota(tests.begin(), tests.end(), 0);
  return tests;
}

std::vector<std::size_t> SuiteSearch::try_all(const Listener& listener) {
  std::vector<std::size_t> open;
  run_all(all_tests(), true, [&](std::size_t index, Result result) {
    if (!result.report.passed() || !result.report.note.empty())
      return listener(index, std::move(result));
    open.push_back(index);
  });
  std::ranges::sort(open);
  return open;
}

void SuiteSearch::search(const std::vector<std::size_t>& tests, const Listener& listener) {
  run_all(tests, false, [&](std::size_t index, Result result) {
    if (Report& report = result.report;
        !has_budget_ && report.passed() && !report.note.empty() && report.note != no_choice_note) {
      report.note =
          fmt::format("it is long, so it got fewer than {}; --runs or --for gives it more",
                      counted(runs_, "run"));
      report_pass(report, printable(report.name), 0);
    }
    listener(index, std::move(result));
  });
}

void SuiteSearch::start(std::size_t index, std::size_t tests_left, bool is_trial) {
  Variables variables = suite_.variables(index);
  const std::optional<Clock::duration> time =
      has_budget_ ? pool_.share_of_time(tests_left, jobs_) : usual_time_for_test;
  if (time) variables[time_budget_variable] = std::to_string(time->count());
  if (is_trial) variables["HEDDLE_RUNS"] = "1";
  pool_.start({suite_.names()[index], is_trial ? 1 : runs_,
               search_of_program(suite_.command(index), std::move(variables), limits_), index});
}

void SuiteSearch::run_all(const std::vector<std::size_t>& tests, bool is_trial,
                          const Listener& listener) {
  std::vector<std::pair<std::size_t, Result>> uncontrolled;
  for (std::size_t next = 0; next < tests.size() || pool_.size() != 0;) {
    if (next < tests.size() && pool_.size() < jobs_) {
      const std::size_t index = tests[next++];
      Report report = unstarted_report(suite_.names()[index], suite_.seed());
      if (suite_.is_disabled(index)) {
        report_skip(report, printable(report.name), "it is disabled");
        listener(index, result_of(std::move(report)));
      } else if (is_interrupted()) {
        results_.add_unprinted(std::move(report));
      } else {
        start(index, tests.size() - next + 1, is_trial);
      }
      continue;
    }
    auto [index, found, error, seconds] = pool_.wait();
    const std::string& name = suite_.names()[index];
    for (const std::string& problem : found.errors) results_.add_error(problem);
    if (!error.empty()) {
      results_.add_error(fmt::format("{}: {}", name, error));
      continue;
    }
    found.report.name = name;
    Result result = result_of(std::move(found.report));
    result.seconds = seconds;
    if (needs_native_run(result.report)) {
      uncontrolled.emplace_back(index, std::move(result));
    } else {
      listener(index, std::move(result));
    }
  }
  // One by one, since they have the real files.
  for (auto& [index, result] : uncontrolled)
    listener(index, confirm_natively(index, std::move(result)));
}

Result SuiteSearch::confirm_natively(std::size_t index, Result result) const {
  const auto began = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds most_time =
      limits_.time_is_default ? usual_time_for_native_run : limits_.hang_after;
  const NativeRun run =
      is_interrupted() ? NativeRun()
                       : run_natively(suite_.command(index), suite_.native_variables(), most_time);
  Report& report = result.report;
  const std::string title = printable(report.name);
  if (!run.ending) {
    report_no_verdict(
        report, title,
        is_interrupted()
            ? report.reason + " It was stopped before a native run had ended."
            : fmt::format("{} A native run had not ended after {}; --hang-after sets that.",
                          report.reason, duration_text(most_time.count())));
  } else if (run.ending->exit_status != 0) {
    report_native_failure(report, run, suite_.framework());
  } else if (report.reason.starts_with(calls_check)) {
    report.reason.clear();
    report.note = "it was run natively, since its checks make their own search";
    report_pass(report, title, 0);
  } else {
    report_skip(report, title, report.reason + " It passed one native run.");
  }
  const double seconds = result.seconds;
  result = result_of(std::move(report));
  result.seconds =
      seconds + std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return result;
}

}  // namespace heddle::detail
