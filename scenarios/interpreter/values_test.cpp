#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

std::string echoing(const std::string& value, const std::string& pattern) {
  return solo("let: {n: 6, t: {calc: 2m}}, echo: {value: " + value + ", returns: " + pattern + "}");
}

TEST_CASE("calc works out numbers, durations and times") {
  CHECK(echoing("13", "{calc: 1 + $n * 2}") == "passed");
  CHECK(echoing("14", "{calc: (1 + $n) * 2}") == "passed");
  CHECK(echoing("1.5", "{calc: $n / 4}") == "passed");
  CHECK(echoing("-6", "{calc: -$n}") == "passed");
  CHECK_THAT(echoing("6", "{calc: $n + 1}"), says("expected 7, but it is 6"));
  CHECK(solo("let: {t: 2m}, sleep: {calc: $t * 2 + 1s}", "{elapsed: 241s}") == "passed");
  CHECK(solo("at: {calc: 2026-10-15T22:00:00Z + 90m}", "{elapsed: {calc: 3h / 2}}") == "passed");
}

TEST_CASE("a calc that is wrong says why") {
  CHECK_THAT(echoing("1", "{calc: 1 +}"), says("error: "));
  CHECK_THAT(echoing("1", "{calc: (1 + 2}"), says("error: "));
  CHECK_THAT(echoing("1", "{calc: 1s * 1s}"), says("error: "));
  CHECK_THAT(echoing("1", "{calc: 1 / ($n - 6)}"), says("zero"));
  CHECK_THAT(echoing("1", "{calc: 9223372036854775807 + $n}"), says("too large"));
  CHECK_THAT(echoing("1", "{calc: " + std::string(100'000, '(') + "1 + 1}"), says("error: "));
  CHECK_THAT(solo("let: {n: 1}, sleep: $n + 1"), says("{calc: $n + 1}"));
}

TEST_CASE("not, length, matches and in_order") {
  const auto fits = [](const std::string& value, const std::string& pattern) {
    const std::string result = echoing(value, pattern);
    INFO(result);
    CHECK((result == "passed" || result.starts_with("expect: ")));
    return result == "passed";
  };
  CHECK((fits("5", "{not: 6}") && !fits("5", "{not: {at_most: 5}}")));
  CHECK((fits("[1, 2]", "{length: 2}") && fits("h\u00e9", "{length: 2}") &&
         !fits("{a: 1, b: 2}", "{length: 1, not: []}")));
  CHECK((fits("job-12", "{matches: 'job-[0-9]+'}") && !fits("job-12x", "{matches: 'job-[0-9]+'}")));
  CHECK((fits("ab", "{matches: 'a|ab'}") && !fits("xb", "{matches: 'a|b'}")));
  CHECK((fits("[1, 2, 3]", "{in_order: [1, 3]}") && !fits("[1, 2, 3]", "{in_order: [3, 1]}") &&
         !fits("[1]", "{in_order: [1, 1]}")));
  CHECK((fits("5", "{at_least: 1, not: 4}") && !fits("4", "{at_least: 1, not: 4}")));
}

TEST_CASE("a map's own key wins over a matcher of that name") {
  CHECK(echoing("{length: 5, width: 2}", "{length: 5}") == "passed");
  CHECK_THAT(echoing("{length: 5, width: 2}", "{length: 2}"), says("expected 2, but it is 5"));
}

TEST_CASE("no pattern runs for ever or overflows the stack") {
  CHECK_THAT(echoing("x", "{matches: '(a'}"), says("error: "));
  CHECK(echoing(std::string(200'000, 'a'), "{matches: '(a|b)*'}") == "passed");
  CHECK(echoing(std::string(60, 'a') + "bc", "{matches: '(a+)+c'}") != "passed");
  CHECK_THAT(echoing("x", "{matches: '" + std::string(20'000, '(') + "'}"), says("error: "));
}

}  // namespace
}  // namespace heddle::detail
