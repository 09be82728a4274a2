#include "sweep/sweep_results.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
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

}  // namespace

Result result_of(const CaseState& case_state, const SweepStatus& status,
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
  if (!result.failures.empty()) {
    report.verdict = Verdict::failed;
    report.reason = tally.inconclusive;
  } else if (std::string inconclusive = why_inconclusive(case_state, status);
             !inconclusive.empty()) {
    report_no_verdict(report, info.title, std::move(inconclusive));
  } else if (!info.expect_failure.empty() && tally.expected_failures == 0 && status.whole) {
    report_missing_failure(report, info.title, info.expect_failure);
    result.failures = {*report.failure};
  } else {
    report.reason = tally.omission;
    report_pass(report, info.title, tally.discarded);
    if (!info.expect_failure.empty()) {
      report.text +=
          fmt::format("  {} failed, as expected, in {}\n", printable(info.expect_failure),
                      counted(tally.expected_failures, "run"));
    }
  }
  return result;
}

}  // namespace heddle::detail
