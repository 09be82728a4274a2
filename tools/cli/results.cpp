#include "cli/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>

#include "check/report_text.hpp"
#include "check/warnings.hpp"
#include "cli/ci_reports.hpp"
#include "coverage/render.hpp"
#include "format/files.hpp"
#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

/// A failure's story is set off by an empty line.
bool is_set_off(const Report& report) {
  return report.verdict == Verdict::failed || report.verdict == Verdict::inconclusive;
}

/// The title and the line that follows it, which has the counts or the expected failure.
std::string one_line_of(const Report& report) {
  const std::size_t title_end = report.text.find('\n');
  const std::string rest = report.text.substr(title_end + 1);
  std::string line = fmt::format("{}  {}", report.text.substr(0, title_end),
                                 trimmed(rest.substr(0, rest.find('\n'))));
  if (report.failure) line += fmt::format("; seed {}, run {}", report.seed, report.failure->run);
  if (!report.assumes.empty()) line += ", if " + printable(report.assumes);
  return line + '\n';
}

std::string extension_of(const std::string& file) {
  return folded(std::filesystem::path(file).extension().string());
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void deliver(std::string_view text, const std::string& file) {
  file.empty() ? print(text) : write_file(file, text);
}

void print_error(std::string_view message) {
  std::fputs(("heddle: " + indented(message, 2) + '\n').c_str(), stderr);
}

std::string command_from_anywhere() {
  const std::string name = program_invocation_name;
  return shell_word(name.find('/') == std::string::npos ? name : from_anywhere(name));
}

Results::Results(const Arguments& arguments, Passes passes)
    : arguments_(arguments), passes_(passes) {
  const std::string extension = extension_of(arguments.coverage);
  if (!arguments.coverage.empty() && extension != ".html" && extension != ".json")
    throw InputError("--coverage: the name of the file must end in .html or .json");
}

void Results::add(Result result) {
  const Report& report = result.report;
  if (arguments_.format != "json") {
    ends_with_gap_ = is_set_off(report);
    print(report.passed() && passes_ == Passes::on_one_line
              ? one_line_of(report)
              : report.text + (is_set_off(report) ? "\n" : ""));
  } else if (report.verdict == Verdict::inconclusive) {
    std::fputs(report.text.c_str(), stderr);
  }
  add_warnings(report.warnings);
  results_.push_back(std::move(result));
}

void Results::arrange(const std::vector<std::string>& names) {
  std::map<std::string_view, std::size_t> places;
  for (const std::string& name : names) places.emplace(name, places.size());
  std::ranges::stable_sort(results_, {}, [&](const Result& it) { return places[it.report.name]; });
}

void Results::add_warnings(std::span<const Warning> warnings) {
  detail::add_warnings(warnings_, warnings);
}

void Results::add_coverage(const Coverage& coverage) {
  add_warnings(coverage.warnings());
  const std::string& file = arguments_.coverage;
  if (file.empty()) return;
  attempt(*this, [&] {
    write_file(file,
               (extension_of(file) == ".json" ? coverage_json : coverage_html)(coverage.summary()));
  });
}

void Results::investigate(const std::function<Investigation()>& work) {
  attempt(*this, [&] {
    const auto began = std::chrono::steady_clock::now();
    auto [report, errors, reach, is_interim] = work();
    Result result = result_of(std::move(report));
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    add(std::move(result));
    for (const std::string& error : errors) add_error(error);
  });
}

void Results::add_error(const std::string& message) {
  print_error(message);
  errors_.push_back(message);
}

void Results::diagnose(const std::string& text, bool failed) {
  std::fputs(text.c_str(), stderr);
  if (failed) errors_.push_back(text);
}

std::ptrdiff_t Results::count(Verdict verdict) const {
  return std::ranges::count_if(results_,
                               [&](const Result& it) { return it.report.verdict == verdict; });
}

bool Results::fails_strictness() const {
  return (arguments_.strict || environment_is_strict()) && !warnings_.empty() && !has_errors() &&
         count(Verdict::passed) + count(Verdict::skipped) == std::ssize(results_);
}

void Results::write_files() {
  for (const auto& [file, write] :
       {std::pair{arguments_.junit, &junit_xml}, {arguments_.summary, &markdown_summary}}) {
    try {
      if (!file.empty())
        write_file(file, write({results_, errors_, warnings_, fails_strictness()}));
    } catch (const InputError& error) {
      add_error(error.what());
    }
  }
}

int Results::finish() {
  write_files();
  std::string remarks = warning_lines(warnings_, "");
  if (fails_strictness()) remarks += "NO VERDICT  " + strict_reason(warnings_) + '\n';
  if (arguments_.format == "json") {
    std::fputs(remarks.c_str(), stderr);
    print(results_json(results_, warnings_));
  } else if (!results_.empty() && results_.size() + errors_.size() > 1) {
    std::string summary =
        fmt::format("{} passed, {} failed", count(Verdict::passed), count(Verdict::failed));
    if (const auto skipped = count(Verdict::skipped))
      summary += fmt::format(", {} skipped", skipped);
    if (const auto open = count(Verdict::inconclusive))
      summary += fmt::format(", {} without a verdict", open);
    if (has_errors()) summary += ", " + counted(errors_.size(), "error");
    if (!warnings_.empty()) summary += ", " + counted(warnings_.size(), "warning");
    print((ends_with_gap_ ? "" : "\n") + remarks + summary + '\n');
  } else {
    print(remarks);
  }
  if (has_errors()) return bad_input;
  if (count(Verdict::failed) != 0) return failure_found;
  return count(Verdict::inconclusive) != 0 || fails_strictness() ? no_verdict : all_held;
}

}  // namespace heddle::detail
