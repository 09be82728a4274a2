#include "cli/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "check/report_json.hpp"
#include "format/files.hpp"
#include "render/words.hpp"

namespace heddle::detail {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void deliver(std::string_view text, const std::string& file) {
  file.empty() ? print(text) : write_file(file, text);
}

void complain(std::string_view message) {
  std::fputs(("heddle: " + indented(message, 2) + '\n').c_str(), stderr);
}

void Results::add(Report report) {
  if (!json_) {
    print(report.passed() ? report.text : report.text + '\n');
  } else if (report.verdict == Verdict::inconclusive) {
    std::fputs(report.text.c_str(), stderr);
  }
  reports_.push_back(std::move(report));
}

int Results::finish() const {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(reports_, verdict, &Report::verdict);
  };
  if (json_) {
    print(results_json(reports_));
  } else if (!reports_.empty() && reports_.size() + refused_ > 1) {
    std::string summary =
        fmt::format("{} passed, {} failed", count(Verdict::passed), count(Verdict::failed));
    if (const auto open = count(Verdict::inconclusive))
      summary += fmt::format(", {} without a verdict", open);
    if (refused_ != 0) summary += ", " + counted(refused_, "error");
    print((reports_.back().passed() ? "\n" : "") + summary + '\n');
  }
  if (refused_ != 0) return bad_input;
  if (count(Verdict::failed) != 0) return failure_found;
  return count(Verdict::inconclusive) != 0 ? no_verdict : all_held;
}

}  // namespace heddle::detail
