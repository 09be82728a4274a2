#include "suite/frameworks.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <sstream>

#include "check/settings.hpp"
#include "cli/program.hpp"

namespace heddle::detail {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// A suite's line ends with a dot, and those of its tests are indented. Each may have a comment.
std::vector<std::string> gtest_names(const std::vector<std::string>& lines) {
  std::vector<std::string> names;
  std::string suite;
  for (const std::string& whole : lines) {
    const std::string line = whole.substr(0, whole.find("  # "));
    if (!line.starts_with(' ')) {
      suite = line.ends_with('.') ? line : "";
    } else if (!suite.empty() && line.size() > 2 && line[2] != ' ') {
      names.push_back(suite + line.substr(2));
    }
  }
  return names;
}

std::vector<std::string> catch2_names(std::vector<std::string> lines) {
  std::erase(lines, "");
  for (std::string& line : lines) {
    if (line.starts_with("\"#") && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  }
  return lines;
}

/// They stand between two rules.
std::vector<std::string> doctest_names(const std::vector<std::string>& lines) {
  const std::string rule(79, '=');
  const auto first = std::ranges::find(lines, rule);
  if (first == lines.end()) return {};
  return {first + 1, std::find(first + 1, lines.end(), rule)};
}

/// `text`, with a backslash before each of `escaped` and a question mark for each of `unspellable`.
std::string pattern_for(std::string_view text, std::string_view escaped,
                        std::string_view unspellable) {
  std::string pattern;
  for (const char letter : text) {
    if (escaped.find(letter) != std::string_view::npos) pattern += '\\';
    pattern += unspellable.find(letter) != std::string_view::npos ? '?' : letter;
  }
  return pattern;
}

/// Catch2 joins its arguments with "and", but a comma in one means "or", which would add tests.
void drop_alternatives(CommandLineWords& command) {
  for (std::size_t index = command.size() - 1; index != 0; --index) {
    const bool is_value = command[index].starts_with('-') || command[index - 1].starts_with('-');
    if (!is_value && command[index].find(',') != std::string::npos)
      command.erase(command.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace

Framework framework_of(const std::string& program) {
  const auto holds = [&](const char* mark) { return could_hold(program, mark); };
  if (!is_binary(program)) return Framework::none;
  // GoogleTest comes last, since its mocks are used with the others too.
  if (holds("--list-test-names-only")) return Framework::catch2;
  if (holds("N5Catch7AutoReg") || holds("--allow-running-no-tests")) return Framework::catch2_v3;
  if (holds("N7doctest6detail")) return Framework::doctest;
  return holds("N7testing4Test") ? Framework::gtest : Framework::none;
}

bool asks_for_listing(const CommandLineWords& command, Framework framework) {
  const bool is_catch2 = framework == Framework::catch2 || framework == Framework::catch2_v3;
  return std::ranges::any_of(std::span(command).subspan(1), [&](const std::string& word) {
    // A script may pass these on.
    if (word == "--gtest_list_tests" || word == "--list-test-names-only") return true;
    return framework != Framework::none &&
           (word == "--help" || word == "-h" ||
            (is_catch2 && (word.starts_with("--list-") || word == "-l" || word == "-t")) ||
            (framework == Framework::doctest &&
             (word.starts_with("--list-") || word.starts_with("--dt-list-") || word == "-ltc" ||
              word == "-lts" || word == "--count")));
  });
}

CommandLineWords listing_command(CommandLineWords command, Framework framework) {
  if (framework == Framework::gtest) command.emplace_back("--gtest_list_tests");
  if (framework == Framework::catch2) command.emplace_back("--list-test-names-only");
  if (framework == Framework::catch2_v3)
    command.insert(command.end(), {"--list-tests", "--verbosity", "quiet", "--order", "decl"});
  if (framework == Framework::doctest) command.emplace_back("--dt-list-test-cases");
  return command;
}

std::vector<std::string> names_in_listing(std::string_view listing, Framework framework) {
  const std::vector<std::string> lines = lines_of(listing);
  std::vector<std::string> names = framework == Framework::gtest     ? gtest_names(lines)
                                   : framework == Framework::doctest ? doctest_names(lines)
                                                                     : catch2_names(lines);
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

CommandLineWords command_for_test(CommandLineWords command, Framework framework,
                                  const std::string& name) {
  switch (framework) {
    case Framework::none:
      break;
    case Framework::gtest:
      command.push_back("--gtest_filter=" + pattern_for(name, "", "-:*"));
      break;
    case Framework::doctest:
      command.push_back("--dt-test-case=" + pattern_for(name, ",", "*\\"));
      command.emplace_back("--dt-case-sensitive");
      break;
    case Framework::catch2_v3:
      // Or a test that skips itself would fail.
      command.emplace_back("--allow-running-no-tests");
      [[fallthrough]];
    case Framework::catch2:
      drop_alternatives(command);
      command.push_back((name.starts_with('-') ? "\\" : "") + pattern_for(name, "\\,[]\"~", ""));
      break;
  }
  return command;
}

bool is_disabled(const CommandLineWords& command, Framework framework, const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  const std::size_t dot = name.find('.');
  return framework == Framework::gtest &&
         (name.starts_with("DISABLED_") || name.compare(dot + 1, 9, "DISABLED_") == 0 ||
          has("/DISABLED_")) &&
         std::ranges::count(command, "--gtest_also_run_disabled_tests") == 0 &&
         environment("GTEST_ALSO_RUN_DISABLED_TESTS") != "1";
}

}  // namespace heddle::detail
