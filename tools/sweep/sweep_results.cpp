#include "sweep/sweep_results.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
#include "check/warnings.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

std::string why_inconclusive(const CaseState& case_state, const SweepStatus& status) {
  const Tally& tally = case_state.tally;
  if (!tally.inconclusive.empty()) return tally.inconclusive;
  if (!status.finished)
    return fmt::format("stopped after {}; --resume goes on", counted(tally.runs, "run"));
  if (tally.discarded != 0 && (tally.runs == 0 || tally.discards_outweigh(tally.runs + 1)))
    return tally.describe_discards();
  return tally.runs == 0 ? "the time was up before its first run" : "";
}

Result result_of_case(const CaseState& case_state, const SweepStatus& status,
                      const std::filesystem::path& out, const std::string& command) {
  const auto& [info, tally] = std::tie(case_state.info, case_state.tally);
  Result result{.seconds = case_state.seconds};
  Report& report = result.report;
  report.name = info.name;
  report.seed = status.seed;
  copy_counts(report, tally, tally.distinct_runs());
  report.warnings = tally.warnings;
  report.assumes = tally.assumes;
  for (const auto& [cause, finding] : tally.findings) {
    const std::string path = finding.file.empty() ? "" : out / finding.file;
    result.failures.push_back({finding.property, finding.message, std::get<2>(finding.rank),
                               finding.steps, finding.preemptions, path});
    report.text += fmt::format(
        "{}{}\n  {} of {} failed this way\n", report.text.empty() ? "" : "\n",
        failure_heading(info.title) + finding.story, finding.count, counted(tally.runs, "run"));
    if (path.empty()) continue;
    report.text +=
        replay_line(status.of_program ? replay_words(command_from_anywhere() + " replay ",
                                                     from_anywhere(path), "")
                                      : replay_words(command + " replay ", path, ""));
  }
  if (!result.failures.empty() && !info.known_bug.empty()) {
    report_known_bug(report, info.title, info.known_bug, &result.failures.front());
  } else if (!result.failures.empty()) {
    report.verdict = Verdict::failed;
    report.reason = tally.inconclusive;
  } else if (std::string inconclusive = why_inconclusive(case_state, status);
             !inconclusive.empty()) {
    report_no_verdict(report, info.title, std::move(inconclusive));
  } else if (!info.expect_failure.empty() && tally.expected_failures == 0 && status.whole) {
    report_missing_failure(report, info.title, info.expect_failure);
    result.failures = {*report.failure};
  } else if (!info.known_bug.empty() && status.whole) {
    report_known_bug(report, info.title, info.known_bug, nullptr);
    result.failures = {*report.failure};
  } else if (!info.known_bug.empty()) {
    report_skip(report, info.title, info.known_bug);
  } else {
    report.reason = tally.omission;
    report_pass(report, info.title, tally.discarded);
    if (!info.expect_failure.empty()) {
      report.text += fmt::format(
          "  {} failed, as expected, in {}{}\n", printable(info.expect_failure),
          counted(tally.expected_failures, "run"),
          tally.expected_message.empty() ? ""
                                         : ": " + printable(tally.expected_message.substr(
                                                      0, tally.expected_message.find('\n'))));
    }
  }
  return result;
}

}  // namespace

SweepResults::SweepResults(Results& results, const Arguments& arguments, const SweepState& state,
                           std::filesystem::path out)
    : results_(results),
      arguments_(arguments),
      state_(state),
      out_(std::move(out)),
      coverage_(state.coverage) {}

void SweepResults::add(std::size_t index, const CaseState& case_state, const SweepStatus& status) {
  const auto& [info, tally] = std::tie(case_state.info, case_state.tally);
  Result result = result_of_case(case_state, status, out_, arguments_.command);
  // A sweep that has no record of its first runs would take all behaviour for new.
  if (state_.learns && status.finished && !tally.first_runs.empty()) {
    result.still_finding = tally.is_still_finding();
    result.report.text +=
        tally.is_still_finding()
            ? "  new behaviour was still turning up, so a longer sweep may find more\n"
            : "  no new behaviour turned up in the second half of the runs\n";
  }
  // What one shard has missed, another may have reached.
  const bool is_judged = status.whole && result.report.passed() && info.expect_failure.empty();
  if (!state_.coverage.cases.empty()) {
    coverage_.add(index, tally);
    if (is_judged) coverage_.require_reach(index, tally, info.faults);
  } else if (is_judged) {
    add_warnings(result.report.warnings, reach_warnings(info.name, info.faults, tally));
  }
  results_.add(std::move(result));
}

int SweepResults::finish() {
  for (const SkippedCase& skipped : state_.skipped) {
    Result result;
    result.report.name = skipped.name;
    report_skip(result.report, skipped.title, skipped.reason);
    results_.add(std::move(result));
  }
  if (!state_.coverage.cases.empty()) {
    results_.add_coverage(coverage_);
  } else if (!arguments_.coverage.empty()) {
    results_.add_error(
        "--coverage: these results have none, since they are of a program or of release 0.1.0");
  }
  return results_.finish();
}

}  // namespace heddle::detail
