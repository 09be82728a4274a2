#include "check/report_text.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "render/words.hpp"

namespace heddle::detail {

std::string digest_text(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

void copy_counts(Report& report, const RunCounts& counts, std::uint64_t distinct_runs) {
  report.runs = counts.runs;
  report.distinct_runs = distinct_runs;
  report.steps = counts.steps;
  report.exhausted = counts.exhausted;
  report.digest = digest_text(counts.digest);
  report.sometimes = counts.situations;
}

void set_summary(Report& report, std::string summary) {
  report.text = report.summary = std::move(summary);
  report.details.clear();
}

void add_details(Report& report, const std::string& lines) {
  report.text += report.details.empty() ? '\n' + lines : lines;
  report.details += lines;
}

std::string failure_heading(const std::string& title) { return "FAILED  " + title + '\n'; }

std::string from_anywhere(const std::string& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(
      path.starts_with("./") && !path.starts_with(".//") ? path.substr(2) : path, error);
  return error ? path : whole.string();
}

std::string replay_words(const std::string& before, const std::string& path,
                         const std::string& after) {
  return before + shell_word(path.starts_with('-') ? "./" + path : path) + after;
}

std::string replay_line(const std::string& command) { return "  replay:  " + command + '\n'; }

void report_pass(Report& report, const std::string& title, std::uint64_t discarded) {
  std::string text =
      fmt::format("passed  {}\n  seed {}, {} ({} distinct), {}", title, report.seed,
                  counted(report.runs, "run"), report.distinct_runs, counted(report.steps, "step"));
  if (discarded != 0) text += fmt::format("; {} more were discarded", discarded);
  if (report.exhausted) text += "; every schedule was covered";
  if (!report.assumes.empty()) text += "\n  That assumes that " + printable(report.assumes) + '.';
  if (!report.reason.empty()) text += "; not exhausted: " + report.reason;
  if (!report.note.empty()) text += "; " + report.note;
  for (const auto& [situation, runs] : report.sometimes) {
    text += runs == 0
                ? "\n  NEVER REACHED: " + printable(situation)
                : fmt::format("\n  reached in {}: {}", counted(runs, "run"), printable(situation));
  }
  report.verdict = Verdict::passed;
  set_summary(report, text + '\n');
}

void report_no_verdict(Report& report, const std::string& title, std::string reason) {
  report.verdict = Verdict::inconclusive;
  report.reason = std::move(reason);
  set_summary(report, fmt::format("NO VERDICT  {}\n  {}\n  seed {}\n", title,
                                  indented(report.reason, 2), report.seed));
}

void report_missing_failure(Report& report, const std::string& title, const std::string& property) {
  const std::string message =
      fmt::format("expected {} to fail, but it held in {}", property, counted(report.runs, "run"));
  report.verdict = Verdict::failed;
  report.failure = {.property = "expect", .message = message, .run = report.runs};
  set_summary(report, failure_heading(title) +
                          fmt::format("  expect: {}\n  seed {}\n", message, report.seed));
}

std::string failure_in_brief(const Failure& failure) {
  return printable(failure.property + ": " + failure.message.substr(0, failure.message.find('\n')));
}

void report_expected_failure(Report& report, const std::string& title, const std::string& what) {
  report.verdict = Verdict::passed;
  set_summary(report, fmt::format("passed  {}\n  failed as expected: {}\n", title, what));
}

void report_skip(Report& report, const std::string& title, const std::string& reason) {
  report.verdict = Verdict::skipped;
  report.reason = reason;
  if (report.digest.empty()) report.digest = digest_text(0);
  set_summary(report, fmt::format("skipped  {}: {}\n", title, printable(reason)));
}

void report_known_bug(Report& report, const std::string& title, const std::string& reason,
                      const Failure* failure) {
  if (failure != nullptr) {
    report_skip(report, title, reason);
    set_summary(
        report,
        fmt::format("{}  known bug; {}\n{}", report.summary, failure_in_brief(*failure),
                    failure->trace.empty() ? "" : "  trace: " + printable(failure->trace) + '\n'));
    return;
  }
  const std::string message = fmt::format(
      "it is marked \"known_bug: {}\", but passed {}; if the bug is fixed, remove the mark", reason,
      counted(report.runs, "run"));
  report.verdict = Verdict::failed;
  report.failure = {.property = "known_bug", .message = message, .run = report.runs};
  set_summary(report, failure_heading(title) + fmt::format("  known_bug: {}\n  seed {}\n",
                                                           printable(message), report.seed));
}

}  // namespace heddle::detail

bool heddle::Report::has_gaps() const {
  const auto never_reached = [](const auto& situation) { return situation.second == 0; };
  return passed() &&
         (!reason.empty() || !warnings.empty() || std::ranges::any_of(sometimes, never_reached));
}
