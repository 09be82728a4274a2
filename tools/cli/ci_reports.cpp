#include "cli/ci_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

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

}  // namespace

std::string junit_xml(std::span<const Result> results, std::span<const std::string> errors) {
  std::string cases;
  std::size_t failed = 0;
  std::size_t open = errors.size();
  double seconds = 0;
  for (const Result& result : results) {
    const Report& report = result.report;
    seconds += result.seconds;
    cases += fmt::format("    <testcase classname=\"heddle\" name=\"{}\" time=\"{:.3f}\">\n",
                         xml_text(printable(report.name)), result.seconds);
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
      cases += fmt::format("      <system-out>{}</system-out>\n", text);
    }
    cases += "    </testcase>\n";
  }
  for (const std::string& error : errors) {
    cases += fmt::format(
        "    <testcase classname=\"heddle\" name=\"input\">\n"
        "      <error type=\"bad input\">{}</error>\n    </testcase>\n",
        xml_text(error));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"heddle\" "
      "tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      results.size() + errors.size(), failed, open, seconds, cases);
}

std::string markdown_summary(std::span<const Result> results, std::span<const std::string> errors) {
  std::string table = "| Case | Verdict | Runs | Seed |\n|---|---|---:|---:|\n";
  std::string details;
  // Indented, a block of code cannot be ended by anything inside it.
  const auto detail = [&](const std::string& title, const std::string& text) {
    details += fmt::format("\n### {}\n\n    {}\n", markdown_text(title), indented(text, 4));
  };
  for (const Result& result : results) {
    const Report& report = result.report;
    const std::string verdict = report.passed() ? "passed"
                                : report.verdict == Verdict::failed
                                    ? "**failed**: " + markdown_text(properties_of(result))
                                    : "**no verdict**";
    table += fmt::format("| {} | {} | {} | {} |\n", markdown_text(report.name), verdict,
                         report.runs, report.seed);
    if (!report.passed()) detail(report.name, report.text);
  }
  for (const std::string& error : errors) detail("Error", error);
  const auto passed =
      std::ranges::count_if(results, [](const Result& it) { return it.report.passed(); });
  return fmt::format("## heddle: {} of {} passed\n\n{}{}", passed, results.size(), table, details);
}

}  // namespace heddle::detail
