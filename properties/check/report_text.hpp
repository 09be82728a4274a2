// The words of a report. Each `report_` function sets its verdict and its text, under a title.
#pragma once

#include <heddle/check.hpp>
#include <string>

#include "search/run_counts.hpp"

namespace heddle::detail {

inline constexpr const char* no_choice_note = "it offers the search no choice";
inline constexpr const char* calls_check = "the test calls heddle::check";

std::string digest_text(std::uint64_t digest);
void copy_counts(Report& report, const RunCounts& counts, std::uint64_t distinct_runs);

/// Replaces all the text of a report. The summary ends with a line break.
void set_summary(Report& report, std::string summary);
/// Adds lines to the details of a report, and so to its text.
void add_details(Report& report, const std::string& lines);

std::string failure_heading(const std::string& title);
/// `path` in a form that does not depend on the working folder.
std::string from_anywhere(const std::string& path);
/// The command that replays the trace at `path`, between the words that come before and after.
std::string replay_words(const std::string& before, const std::string& path,
                         const std::string& after);
std::string replay_line(const std::string& command);

void report_pass(Report& report, const std::string& title, std::uint64_t discarded);
void report_no_verdict(Report& report, const std::string& title, std::string reason);
/// `property` was expected to fail, and did not.
void report_missing_failure(Report& report, const std::string& title, const std::string& property);
/// `what` is how it failed, as it was expected to.
void report_expected_failure(Report& report, const std::string& title, const std::string& what);
void report_skip(Report& report, const std::string& title, const std::string& reason);
/// Turns a failure into a skip, and a pass into a failure. `failure` is null for a pass.
void report_known_bug(Report& report, const std::string& title, const std::string& reason,
                      const Failure* failure);

/// "fifo: the first line of its message"
std::string failure_in_brief(const Failure& failure);

}  // namespace heddle::detail
