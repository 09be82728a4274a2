#include "suite/suite.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "check/settings.hpp"
#include "cli/program.hpp"
#include "exec/protocol.hpp"
#include "render/words.hpp"
#include "suite/native_run.hpp"

namespace heddle::detail {
namespace {

std::vector<std::string> list_tests(const CommandLineWords& program, Framework framework) {
  constexpr std::size_t most_shown = 2000;
  if (framework == Framework::none) return {name_of_command(program)};
  const NativeRun run =
      run_natively(listing_command(program, framework), {}, std::chrono::minutes(2));
  std::vector<std::string> names = names_in_listing(run.output, framework);
  const int status = run.ending ? run.ending->exit_status.value_or(-1) : -1;
  // Catch2 2 exits with the number of its tests, cut to a byte in one way or another.
  if (status == 0 || (framework == Framework::catch2 && status > 0 && !names.empty())) return names;
  throw InputError(fmt::format("{} {} when it was to list its tests\n{}", program[0],
                               run.ending ? run.ending->cause : "was stopped",
                               (run.errors + run.output).substr(0, most_shown)));
}

/// Only * and ? mean anything in the pattern.
bool matches(const std::string& name, const std::string& pattern) {
  std::string escaped;
  for (const char letter : pattern)
    (escaped += letter == '[' || letter == '\\' ? "\\" : "") += letter;
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

std::vector<std::string> pick_tests(std::vector<std::string> names,
                                    const std::vector<std::string>& filters) {
  std::set<std::string> picked;
  for (const std::string& filter : filters) {
    const bool is_name = std::ranges::count(names, filter) != 0;
    bool picks_any = false;
    for (const std::string& name : names) {
      if (is_name ? name != filter : !matches(name, filter)) continue;
      picks_any = true;
      picked.insert(name);
    }
    if (!picks_any)
      throw InputError(fmt::format(
          "nothing to run: --filter {} picks none of the program's {}; --list shows them",
          shell_word(filter), counted(names.size(), "test")));
  }
  if (!filters.empty())
    std::erase_if(names, [&](const std::string& name) { return !picked.contains(name); });
  return names;
}

}  // namespace

Suite::Suite(const Arguments& arguments) : program_(arguments.program) {
  if (program_.empty())
    throw InputError("name the program after two dashes: heddle test -- PROGRAM [ARGS]");
  if (arguments.suite.real_files && (arguments.search.private_files || arguments.search.recover))
    throw InputError("--real-files does not go with --private-files or --recover");
  require_plain(program_[0]);
  if (!could_hold(program_[0], test_variable))
    throw InputError(program_[0] + ": to search its tests, build it with this release of heddle");
  Arguments with_files = arguments;
  with_files.search.private_files = !arguments.suite.real_files;
  variables_ = variables_for_program(with_files);
  framework_ = framework_of(program_[0]);
  variables_[framework_variable] = framework_names[static_cast<std::size_t>(framework_)];

  // GoogleTest would leave out a test that it is asked for.
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"}) unsetenv(name);
  const std::vector<std::string> all = list_tests(program_, framework_);
  if (all.empty()) throw InputError("nothing to run: " + program_[0] + " lists no test");
  names_ = pick_tests(all, arguments.suite.filters);
  warnings_ = unmatched_program_traces(arguments, {all.begin(), all.end()});
}

bool Suite::is_disabled(std::size_t index) const {
  return detail::is_disabled(program_, framework_, names_[index]);
}

CommandLineWords Suite::command(std::size_t index) const {
  return command_for_test(program_, framework_, names_[index]);
}

Variables Suite::variables(std::size_t index) const {
  Variables variables = variables_;
  variables[test_variable] = names_[index];
  return variables;
}

Variables Suite::native_variables() const {
  Variables variables;
  for (const char* name : {"HEDDLE_SEED", "HEDDLE_STRATEGY", "HEDDLE_REGRESSIONS", out_variable}) {
    if (variables_.contains(name)) variables[name] = variables_.at(name);
  }
  const auto runs = variables_.find("HEDDLE_RUNS");
  if (runs != variables_.end() && std::stoull(runs->second) != unlimited_runs)
    variables.insert(*runs);
  return variables;
}

}  // namespace heddle::detail
