#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

std::string watching(const std::string& writer, const std::string& check) {
  return run("actors:\n  writer: [" + writer + "]\n  watcher: [" + check + "]");
}

TEST_CASE("eventually takes what happens at its limit, and nothing later") {
  const std::string check = "eventually: {within: 5m, expect: {entries: [x, y]}}";
  CHECK(watching("write: x, sleep: 5m, write: y", check) == "passed");
  const std::string late = watching("sleep: 2m, write: x, sleep: 181s, write: y", check);
  CHECK_THAT(late, says("expect: "));
  CHECK_THAT(late, says("it is [x]"));
  CHECK_THAT(late, says("2m"));
}

TEST_CASE("eventually ends as soon as it matches, even for one step") {
  CHECK(watching("sleep: 1m, write: x, write: y",
                 "eventually: {within: 5m, expect: {entries: [x]}}, expect: {elapsed: 1m}") ==
        "passed");
  CHECK(solo("eventually: {within: 0s, expect: {entries: []}}", "{elapsed: 0}") == "passed");
  CHECK(solo("eventually: {within: 1h, expect: {elapsed: {at_least: 1h}}}") == "passed");
}

TEST_CASE("always and never look between all steps, to the end of their time") {
  CHECK(watching("sleep: 61s, write: x",
                 "always: {for: 1m, expect: {entries: []}}, expect: {elapsed: 1m}") == "passed");
  CHECK_THAT(watching("sleep: 1m, write: x", "always: {for: 1m, expect: {entries: []}}"),
             says("it is [x]"));
  CHECK(watching("write: y, write: x", "never: {for: 1m, expect: {entries: [x]}}") == "passed");
  CHECK_THAT(watching("sleep: 1s, write: x, write: y", "never: {for: 1m, expect: {entries: [x]}}"),
             says("expect: "));
}

TEST_CASE("never fails only when all of its observables match at once") {
  const std::string check = "never: {for: 1m, expect: {entries: [x], signals: [go]}}";
  CHECK(watching("write: x, write: y, signal: go", check) == "passed");
  CHECK_THAT(watching("sleep: 1s, write: x, signal: go, write: y", check), says("expect: "));
}

TEST_CASE("the key always holds from the first step to the last") {
  const std::string steps = "actors: {a: [write: x, write: y]}\n";
  CHECK(run(steps + "always: {entries: {length: {at_most: 2}}}") == "passed");
  CHECK_THAT(run(steps + "always: {entries: {not: [x]}}"), says("it is [x]"));
  CHECK_THAT(run(steps + "always: {entries: {not: [x, y]}}"), says("it is [x, y]"));
  CHECK_THAT(run(steps + "always: {entries: {not: []}}"), says("it is []"));
}

TEST_CASE("a timed check can be cancelled") {
  CHECK(run("actors:\n  a: [eventually: {within: 1h, expect: {entries: [x]}}]\n"
            "  b: [sleep: 1s, cancel: a]\nexpect: {actors: {a: cancelled}, elapsed: 1s}") ==
        "passed");
}

TEST_CASE("a timed check needs its time and something to check") {
  CHECK_THAT(solo("eventually: {expect: {entries: []}}"), says("needs \"within\" and \"expect\""));
  CHECK_THAT(solo("never: {for: 1s, expect: {}}"), says("needs \"for\" and \"expect\""));
  CHECK_THAT(solo("always: {within: 1s, expect: {entries: []}}"), says("unknown key of always"));
}

}  // namespace
}  // namespace heddle::detail
