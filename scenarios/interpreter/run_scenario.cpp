#include "interpreter/run_scenario.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "frameworks/assertions.hpp"
#include "interpreter/scenario_run.hpp"
#include "language/plain_scenario.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

/// Applies `expect_failure` and `known_bug`.
void judge_marked_scenario(const Scenario& scenario, Report& report) {
  const std::string title = title_of(scenario.origin);
  if (!scenario.known_bug.empty() && report.verdict != Verdict::inconclusive) {
    const std::optional<Failure> failure = report.failure;
    report_known_bug(report, title, scenario.known_bug, failure ? &*failure : nullptr);
  } else if (scenario.expect_failure.empty()) {
    return;
  } else if (report.failure && report.failure->property == scenario.expect_failure) {
    const std::string& trace = report.failure->trace;
    report_expected_failure(
        report, title,
        fmt::format("{}\n  seed {}, run {}{}", failure_in_brief(*report.failure), report.seed,
                    report.failure->run, trace.empty() ? "" : "\n  trace: " + printable(trace)));
  } else if (report.passed()) {
    report_missing_failure(report, title, scenario.expect_failure);
  }
}

}  // namespace

std::string scenario_program() {
  std::error_code ignored;
  std::string name = std::filesystem::read_symlink("/proc/self/exe", ignored);
  // Linux says so of a file that a build has replaced since it was started.
  constexpr std::string_view replaced = " (deleted)";
  if (name.ends_with(replaced)) name.resize(name.size() - replaced.size());
  return name.ends_with(fmt::format("/{}", shipped_program)) ? std::string(shipped_program) : name;
}

Options options_of(const Scenario& scenario) {
  Options options{.max_steps = scenario.rules.max_steps};
  options.runs = scenario.runs.value_or(options.runs);
  options.strategy = scenario.strategy.value_or(options.strategy);
  return options;
}

SupervisedRunner runner_of(const Scenario& scenario, Rules rules, RunMode mode) {
  mode.forks = scenario.system->forks_runs;
  return {[&scenario] { ScenarioRun(scenario).run_all(); },
          std::move(rules),
          {make_thread_runtime(mode), translate_framework_exception},
          mode};
}

Rules rules_of(const Scenario& scenario, Options options) {
  options.faults = scenario.rules.faults;
  Rules rules = rules_of(options);
  rules.start = scenario.rules.start;
  rules.muted = scenario.rules.muted;
  return rules;
}

Subject subject_of(const Scenario& scenario, Runner& runner, const std::string& command) {
  Origin origin = scenario.origin;
  origin.program = scenario_program();
  return {.runner = runner,
          .origin = std::move(origin),
          .replay_prefix = command + " replay ",
          .retell = [&scenario](std::span<const ExploredStep> steps) {
            return plain_scenario(scenario, steps);
          }};
}

Investigation run_scenario(const Scenario& scenario, const Options& options,
                           const std::string& command, SupervisorLink* supervisor,
                           bool measures_ranges) {
  SupervisedRunner runner = runner_of(scenario, rules_of(scenario, options), {supervisor});
  Subject subject = subject_of(scenario, runner, command);
  subject.measures_ranges = measures_ranges;
  subject.supervisor = supervisor;
  subject.expects_failure = !scenario.known_bug.empty() || !scenario.expect_failure.empty();
  Investigation investigation = investigate(subject, options);
  judge_marked_scenario(scenario, investigation.report);
  return investigation;
}

Report skipped_report(const Scenario& scenario) {
  Report report;
  report.name = scenario.origin.name;
  report_skip(report, title_of(scenario.origin), scenario.skip);
  return report;
}

Report replay_scenario(const Scenario& scenario, const Trace& trace, const std::string& path,
                       bool near, const std::string& command, SupervisorLink* supervisor) {
  SupervisedRunner runner =
      runner_of(scenario, trace.rules, {supervisor, break_step_for_replay(trace.steps())});
  Subject subject = subject_of(scenario, runner, command);
  for (const auto& setting : scenario.origin.with) {
    if (std::ranges::count(trace.origin.with, setting) != 0) continue;
    subject.replay_suffix += " --with " + shell_word(setting.first + '=' + setting.second);
  }
  return replay(subject, trace, path, near);
}

}  // namespace heddle::detail
