#include "cli/sweep_results.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

std::string doubt_about(const Account& account, const Standing& standing) {
  const Tally& tally = account.tally;
  if (!tally.doubt.empty()) return tally.doubt;
  if (!standing.finished)
    return fmt::format("stopped after {}; --resume goes on", counted(tally.runs, "run"));
  if (tally.discarded != 0 && (tally.runs == 0 || tally.discards_outweigh(tally.runs + 1)))
    return tally.doubt_over_discards();
  return tally.runs == 0 ? "the time was up before its first run" : "";
}

}  // namespace

Result result_of(const Account& account, const Standing& standing, const std::filesystem::path& out,
                 const std::string& command) {
  const auto& [info, tally] = std::tie(account.info, account.tally);
  Result result{.seconds = account.seconds};
  Report& report = result.report;
  report.name = info.name;
  report.seed = standing.seed;
  copy_counts(report, tally, tally.distinct_runs());
  for (const auto& [cause, finding] : tally.findings) {
    const std::string path = finding.file.empty() ? "" : out / finding.file;
    result.failures.push_back({finding.property, finding.message, std::get<2>(finding.rank),
                               finding.steps, finding.preemptions, path});
    report.text += fmt::format(
        "{}{}\n  {} of {} failed this way\n", report.text.empty() ? "" : "\n",
        failure_text(info.title, finding.story), finding.count, counted(tally.runs, "run"));
    if (!path.empty()) report.text += replay_line(command + " replay ", path, "");
  }
  if (!result.failures.empty()) {
    report.verdict = Verdict::failed;
    report.reason = tally.doubt;
  } else if (std::string doubt = doubt_about(account, standing); !doubt.empty()) {
    tell_no_verdict(report, info.title, std::move(doubt));
  } else if (!info.expect_failure.empty() && tally.expected_failures == 0 && standing.whole) {
    tell_missing_failure(report, info.title, info.expect_failure);
    result.failures = {*report.failure};
  } else {
    report.reason = tally.omission;
    tell_pass(report, info.title, tally.discarded);
    if (!info.expect_failure.empty()) {
      report.text +=
          fmt::format("  {} failed, as expected, in {}\n", printable(info.expect_failure),
                      counted(tally.expected_failures, "run"));
    }
  }
  return result;
}

}  // namespace heddle::detail
