#include <fmt/format.h>

#include "format/json_text.hpp"
#include "render/words.hpp"
#include "suite/suite_search.hpp"

namespace heddle::detail {
namespace {

/// A call for tools/exec/register_tests.cmake.
std::string call_for_ctest(const std::string& name) {
  std::string fence = "=";
  while ((name + ']').find(']' + fence + ']') != std::string::npos) fence += '=';
  return fmt::format("heddle_add_test([{0}[{1}]{0}])\n", fence, name);
}

std::string listing_of(const std::vector<std::string>& names, const std::string& format) {
  std::string text;
  for (const std::string& name : names) {
    text += format == "ctest"  ? call_for_ctest(name)
            : format == "json" ? (text.empty() ? "" : ", ") + json_string(name)
                               : printable(name) + '\n';
  }
  return format == "json" ? "{\"tests\": [" + text + "]}\n" : text;
}

}  // namespace

int test_command(const Arguments& arguments) {
  if (arguments.format == "ctest" && !arguments.suite.list)
    throw InputError("--format ctest is for --list");
  const Suite suite(arguments);
  if (arguments.suite.list) {
    print(listing_of(suite.names(), arguments.format));
    return all_held;
  }
  Results results(arguments, Results::Passes::on_one_line);
  results.add_warnings(suite.warnings());
  const std::size_t count = suite.names().size();
  const std::optional<Clock::duration> budget = time_budget(arguments.search.duration);
  SuiteSearch search(suite, arguments, results,
                     {counted(count, "test"), suite.seed(), count, budget});
  const auto add = [&](std::size_t /*index*/, Result result) { results.add(std::move(result)); };
  // The time is shared only among the tests that have a use for it.
  search.search(budget && count > 1 ? search.try_all(add) : search.all_tests(), add);
  results.arrange(suite.names());
  return results.finish();
}

}  // namespace heddle::detail
