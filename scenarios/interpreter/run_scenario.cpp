#include "interpreter/run_scenario.hpp"

#include <fmt/format.h>

#include "check/assertions.hpp"
#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "check/supervisor.hpp"
#include "interpreter/stage.hpp"
#include "render/text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

void judge_expected_failure(const Scenario& scenario, Report& report) {
  const std::string title = title_of(scenario.origin);
  if (report.failure && report.failure->property == scenario.expect_failure) {
    report.verdict = Verdict::passed;
    report.text = fmt::format("passed  {}\n  {} failed as expected; seed {}, run {}\n", title,
                              scenario.expect_failure, report.seed, report.failure->run);
    if (!report.failure->trace.empty())
      report.text += "  trace: " + printable(report.failure->trace) + '\n';
  } else if (report.passed()) {
    tell_missing_failure(report, title, scenario.expect_failure);
  }
}

}  // namespace

Options options_of(const Scenario& scenario) {
  Options options{.max_steps = scenario.rules.max_steps};
  options.runs = scenario.runs.value_or(options.runs);
  options.strategy = scenario.strategy.value_or(options.strategy);
  return options;
}

BodyRunner runner_of(const Scenario& scenario, Rules rules) {
  return {[&scenario] { Stage(scenario).play(); }, std::move(rules), interpret_exception};
}

Rules rules_of(const Scenario& scenario, Options options) {
  options.faults = scenario.rules.faults;
  Rules rules = rules_of(options);
  rules.start = scenario.rules.start;
  rules.muted = scenario.rules.muted;
  return rules;
}

Investigation run_scenario(const Scenario& scenario, const Options& options,
                           const std::string& command) {
  BodyRunner runner = runner_of(scenario, rules_of(scenario, options));
  Investigation investigation =
      investigate({runner, scenario.origin, command + " replay "}, options);
  if (!scenario.expect_failure.empty()) judge_expected_failure(scenario, investigation.report);
  return investigation;
}

Report replay_scenario(const Scenario& scenario, const Trace& trace, const std::string& path,
                       bool near, const std::string& command) {
  arm_breakpoint(trace.steps());
  BodyRunner runner = runner_of(scenario, trace.rules);
  std::string overrides;
  for (const auto& setting : scenario.origin.with) {
    if (std::ranges::count(trace.origin.with, setting) != 0) continue;
    overrides += " --with " + shell_word(setting.first + '=' + setting.second);
  }
  return replay({runner, scenario.origin, command + " replay ", overrides}, trace, path, near);
}

}  // namespace heddle::detail
