// The words of a report. Each `tell_` function sets its verdict and text, under a title.
#pragma once

#include <heddle/check.hpp>
#include <string>

#include "search/run_counts.hpp"

namespace heddle::detail {

std::string digest_text(std::uint64_t digest);
void copy_counts(Report& report, const RunCounts& counts, std::uint64_t distinct_runs);
std::string failure_text(const std::string& title, const std::string& story);
std::string replay_line(const std::string& before, const std::string& path,
                        const std::string& after);

void tell_pass(Report& report, const std::string& title, std::uint64_t discarded);
void tell_no_verdict(Report& report, const std::string& title, std::string reason);
/// `property` was expected to fail, and did not.
void tell_missing_failure(Report& report, const std::string& title, const std::string& property);

}  // namespace heddle::detail
