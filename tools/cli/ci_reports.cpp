#include "cli/ci_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "check/warnings.hpp"
#include "format/json_text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

std::string xml_text(std::string_view raw) {
  const std::string text = indented(valid_utf8(raw), 0);
  std::string escaped;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    // XML has no way to write U+FFFE and U+FFFF.
    if (text.compare(index, 3, "\xef\xbf\xbe") == 0 ||
        text.compare(index, 3, "\xef\xbf\xbf") == 0) {
      escaped += "\ufffd";
      index += 2;
    } else if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view raw) {
  std::string escaped;
  for (const char letter : printable(raw)) {
    if (letter == '<') {
      escaped += "&lt;";
      continue;
    }
    if (std::string_view("\\`*_[]()!#|>&~$@:").find(letter) != std::string_view::npos)
      escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string properties_of(const Result& result) {
  std::vector<std::string_view> names;
  for (const Failure& failure : result.failures) {
    if (std::ranges::count(names, failure.property) == 0) names.push_back(failure.property);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string markdown_verdict(const Result& result) {
  switch (result.report.verdict) {
    case Verdict::passed:
      return "passed";
    case Verdict::failed:
      return "**failed**: " + markdown_text(properties_of(result));
    case Verdict::skipped:
      return "skipped: " + markdown_text(result.report.reason);
    default:
      return "**no verdict**";
  }
}

/// Gives test cases names that differ, since CI systems keep only one case of each name.
class CaseNames {
 public:
  explicit CaseNames(std::span<const Result> results) {
    for (const Result& result : results) wanted_.insert(attribute(result.report.name));
  }

  /// As XML. A repeated name is numbered, with a number that gives no other case's own name.
  std::string take(const std::string& wanted) {
    std::string name = attribute(wanted);
    std::uint64_t& uses = uses_[name];
    if (++uses == 1) return name;
    while (!wanted_.insert(fmt::format("{} ({})", name, uses)).second) ++uses;
    return fmt::format("{} ({})", name, uses);
  }

 private:
  static std::string attribute(const std::string& name) { return xml_text(printable(name)); }

  std::set<std::string> wanted_;
  std::map<std::string, std::uint64_t> uses_;
};

}  // namespace

std::string junit_xml(const Conclusions& conclusions) {
  const auto& [results, errors, warnings, fails_strictness] = conclusions;
  CaseNames names(results);
  std::string cases;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  const std::size_t extra_cases = errors.size() + (fails_strictness ? 1 : 0);
  std::size_t open = extra_cases;
  double seconds = 0;
  for (const Result& result : results) {
    const Report& report = result.report;
    seconds += result.seconds;
    cases += fmt::format("    <testcase classname=\"heddle\" name=\"{}\" time=\"{:.3f}\">\n",
                         names.take(report.name), result.seconds);
    const std::string text = xml_text(report.text);
    if (report.verdict == Verdict::failed) {
      ++failed;
      const std::string& message = result.failures.front().message;
      cases += fmt::format("      <failure type=\"{}\" message=\"{}\">{}</failure>\n",
                           xml_text(properties_of(result)),
                           xml_text(message.substr(0, message.find('\n'))), text);
    } else if (report.verdict == Verdict::inconclusive) {
      ++open;
      cases += fmt::format("      <error type=\"no verdict\">{}</error>\n", text);
    } else {
      if (report.verdict == Verdict::skipped) {
        ++skipped;
        cases +=
            fmt::format("      <skipped message=\"{}\"/>\n", xml_text(printable(report.reason)));
      }
      cases += fmt::format("      <system-out>{}</system-out>\n", text);
    }
    cases += "    </testcase>\n";
  }
  const auto add_error = [&](const std::string& name, const char* type, const std::string& text) {
    cases += fmt::format(
        "    <testcase classname=\"heddle\" name=\"{}\">\n"
        "      <error type=\"{}\">{}</error>\n    </testcase>\n",
        names.take(name), type, xml_text(text));
  };
  for (const std::string& error : errors) add_error("input", "bad input", error);
  const std::string remarks = warning_lines(warnings, "");
  if (fails_strictness) add_error("warnings", "no verdict", remarks + strict_reason(warnings));
  if (!remarks.empty())
    cases += fmt::format("    <system-err>{}</system-err>\n", xml_text(remarks));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"heddle\" "
      "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      results.size() + extra_cases, failed, open, skipped, seconds, cases);
}

std::string markdown_summary(const Conclusions& conclusions) {
  const auto& [results, errors, warnings, fails_strictness] = conclusions;
  std::string table = "| Case | Verdict | Runs | Seed |\n|---|---|---:|---:|\n";
  std::string details;
  // Indented, a block of code cannot be ended by anything inside it.
  const auto detail = [&](const std::string& title, const std::string& text) {
    details += fmt::format("\n### {}\n\n    {}\n", markdown_text(title), indented(text, 4));
  };
  for (const Result& result : results) {
    const Report& report = result.report;
    table += fmt::format("| {} | {} | {} | {} |\n", markdown_text(report.name),
                         markdown_verdict(result), report.runs, report.seed);
    if (!report.passed() && (report.verdict != Verdict::skipped || report.runs != 0))
      detail(report.name, report.text);
  }
  for (const std::string& error : errors) detail("Error", error);
  if (!warnings.empty()) details += "\n### Warnings\n\n";
  for (const Warning& warning : warnings)
    details +=
        fmt::format("- **{}**: {}\n", markdown_text(warning.kind), markdown_text(warning.message));
  if (fails_strictness) details += "\n**No verdict**: " + strict_reason(warnings) + '\n';
  const auto passed =
      std::ranges::count_if(results, [](const Result& it) { return it.report.passed(); });
  return fmt::format("## heddle: {} of {} passed\n\n{}{}", passed, results.size(), table, details);
}

}  // namespace heddle::detail
