#include "interpreter/run_scenario.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "frameworks/assertions.hpp"
#include "interpreter/scenario_run.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

void judge_expected_failure(const Scenario& scenario, Report& report) {
  const std::string title = title_of(scenario.origin);
  if (report.failure && report.failure->property == scenario.expect_failure) {
    report.verdict = Verdict::passed;
    const std::string& trace = report.failure->trace;
    set_summary(report,
                fmt::format("passed  {}\n  {} failed as expected; seed {}, run {}\n{}", title,
                            scenario.expect_failure, report.seed, report.failure->run,
                            trace.empty() ? "" : "  trace: " + printable(trace) + '\n'));
  } else if (report.passed()) {
    report_missing_failure(report, title, scenario.expect_failure);
  }
}

}  // namespace

Options options_of(const Scenario& scenario) {
  Options options{.max_steps = scenario.rules.max_steps};
  options.runs = scenario.runs.value_or(options.runs);
  options.strategy = scenario.strategy.value_or(options.strategy);
  return options;
}

SupervisedRunner runner_of(const Scenario& scenario, Rules rules, const RunMode& mode) {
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

Investigation run_scenario(const Scenario& scenario, const Options& options,
                           const std::string& command, SupervisorLink* supervisor) {
  SupervisedRunner runner = runner_of(scenario, rules_of(scenario, options), {supervisor});
  Investigation investigation =
      investigate({runner, scenario.origin, command + " replay "}, options);
  if (!scenario.expect_failure.empty()) judge_expected_failure(scenario, investigation.report);
  return investigation;
}

Report replay_scenario(const Scenario& scenario, const Trace& trace, const std::string& path,
                       bool near, const std::string& command, SupervisorLink* supervisor) {
  SupervisedRunner runner =
      runner_of(scenario, trace.rules, {supervisor, break_step_for_replay(trace.steps())});
  std::string overrides;
  for (const auto& setting : scenario.origin.with) {
    if (std::ranges::count(trace.origin.with, setting) != 0) continue;
    overrides += " --with " + shell_word(setting.first + '=' + setting.second);
  }
  return replay({runner, scenario.origin, command + " replay ", overrides}, trace, path, near);
}

}  // namespace heddle::detail
