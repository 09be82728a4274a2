#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

TEST_CASE("names are filled in") {
  CHECK(solo("echo: {value: 7, save: n}, repeat: {times: 2, steps: [write: '$actor-$i ${n}x "
             "$$n']}, write: $n, write: {literal: $n}",
             "{entries: [a-1 7x $$n, a-2 7x $$n, 7, {literal: $n}]}") == "passed");
  CHECK(run("actors: {w: {count: 2, steps: [write: $actor]}}\nexpect: {entries: {any_order: [w.2, "
            "w.1]}}") == "passed");
}

TEST_CASE("expected values match as the manual says") {
  const auto fits = [](const std::string& value, const std::string& pattern) {
    const std::string result = solo("echo: {value: " + value + ", returns: " + pattern + "}");
    CHECK((result == "passed" || result.starts_with("expect: ")));
    return result == "passed";
  };
  CHECK(fits("5", "{between: [5, 6]}"));
  CHECK(!fits("7", "{between: [5, 6]}"));
  CHECK(fits("5", "{one_of: [4, 5]}"));
  CHECK((fits("5", "{at_most: 5}") && !fits("5", "{at_least: 5.5}")));
  CHECK((fits("[1, 2]", "{contains: 2}") && fits("[1, 2, 3]", "{contains: [3, 1]}") &&
         !fits("[1]", "{contains: 2}")));
  CHECK(fits("hello", "{contains: ell}"));
  CHECK(fits("[1, 2]", "{any_order: [{at_least: 1}, 1]}"));
  CHECK(!fits("[1, 1]", "{any_order: [1, 2]}"));
  CHECK((fits("{a: 1, b: 2}", "{a: 1}") && !fits("{a: 1, b: 2}", "{exactly: {a: 1}}") &&
         !fits("{a: 1}", "{}")));
  CHECK((fits("5", "'5'") && !fits("007", "7") && !fits("Abc", "abc")));
}

TEST_CASE("drawn values reach both ends") {
  CHECK(solo("sleep: {between: [1s, 5s]}", "{elapsed: {between: [1s, 5s]}}") == "passed");
  CHECK_THAT(solo("sleep: {between: [1s, 5s]}", "{elapsed: {at_most: 4999ms}}"),
             says("but it is 5s"));
  CHECK_THAT(solo("echo: {value: {between: [1, 900]}, returns: {at_least: 2}}"),
             says("but it is 1"));
  CHECK_THAT(solo("one_of: [[write: x], [write: y]]", "{entries: [x]}"),
             says("expected [x], but it is [y]"));
}

TEST_CASE("at waits for a date, a time of day or an offset") {
  CHECK(solo("at: '22:00'", "{elapsed: 0}") == "passed");
  CHECK(solo("at: '21:00'", "{elapsed: 23h}") == "passed");
  CHECK(solo("sleep: 5m, at: +1h, at: +1m", "{elapsed: 1h}") == "passed");
  CHECK(solo("at: 2026-10-17", "{elapsed: 26h}") == "passed");
}

TEST_CASE("errors are expected, allowed or fatal") {
  CHECK(solo("refuse: {why: no way, throws: way}, refuse: {why: nope, may_throw: no}, write: "
             "{entry: 1, may_throw: x}") == "passed");
  CHECK_THAT(solo("write: {entry: 1, throws: x}"),
             says("expect: write: expected an error with \"x\", but there was none"));
  CHECK_THAT(solo("refuse: {why: a, throws: b}"), says("expect: refuse"));
  CHECK_THAT(solo("refuse: oops"), says("exception: a threw: oops\nat s.yaml:3"));
  CHECK(
      solo(
          "repeat: {until_throws: stop, steps: [try: {steps: [fail: stop], finally: [write: $i]}]}",
          "{entries: [1]}") == "passed");
}

TEST_CASE("a group keeps every error, and fails the run unless they are expected") {
  const std::string actors =
      "actors:\n  a: {group: g, steps: [fail: one]}\n  b: {group: g, steps: [sleep: 1h], finally: "
      "[sleep: 1s, fail: two]}\n";
  CHECK(run(actors + "expect: {failures: [one, two], elapsed: 1s}") == "passed");
  CHECK_THAT(run(actors), says("exception: a threw: one"));
}

TEST_CASE("background actors are cancelled, and clean up even if they never started") {
  CHECK(run("actors:\n  a: [sleep: 25s]\n  t: {background: yes, steps: [repeat: {every: 10s, "
            "steps: [write: $i]}], finally: [write: end]}\n"
            "expect: {entries: [1, 2, 3, end], actors: {t: cancelled}}") == "passed");
  CHECK(run("actors:\n  a: [cancel: b]\n  b: {steps: [repeat: {steps: [expect: {}]}], finally: "
            "[write: end]}\nexpect: {entries: [end]}") == "passed");
}

TEST_CASE("a property wins over an expect at the same step, and can be left out or expected") {
  const std::string actors =
      "actors: {a: [repeat: {times: 21, steps: [write: x]}, expect: {entries: []}]}\n";
  CHECK_THAT(run(actors), says("short: "));
  CHECK_THAT(run(actors + "properties: []"), says("expect: entries"));
  CHECK(run(actors + "expect_failure: short") == "passed");
  CHECK_THAT(run("actors: {a: [settle]}\nexpect_failure: short"), says("expected short to fail"));
}

TEST_CASE("only the faults that are named strike, and what they delay arrives before the end") {
  const std::string actors = "actors: {a: [post: x, settle]}\n";
  CHECK(run(actors + "expect: {elapsed: 0}") == "passed");
  CHECK(run(actors + "faults: {late: no}\nexpect: {elapsed: 0}") == "passed");
  CHECK(run(actors + "faults: [late, stall]\nexpect: {entries: [x]}") == "passed");
  CHECK_THAT(
      run(actors + "faults: {late: {chance: 50 %, up_to: 20m}}\nexpect: {elapsed: {at_most: 10m}}"),
      says("late of 10m1s"));
  CHECK_THAT(run("actors: {a: [sleep: 1s]}\nfaults: cancel\nexpect: {actors: {a: done}}"),
             says("needs this fault in a at ") && says("): cancel a"));
  CHECK_THAT(run(actors + "faults: {lat: 1, late: {chance: 10, upto: 1s}}"),
             says("did you mean \"late\"") && says("a chance such as 10%") &&
                 says("did you mean \"up_to\""));
}

TEST_CASE("a deadlock names the step and its line") {
  CHECK_THAT(run("actors:\n  a:\n    - wait: x\n    - signal: x"),
             says("a waits for gate x, in wait at s.yaml:4"));
}

TEST_CASE("all of a file's errors come at once, each with its place") {
  CHECK_THAT(run("actors:\n  a:\n    - wrte: 1\n    - sleep: soon\n    - write: $nmae\n    - "
                 "cancel: b\nexpect: {entrys: []}\nrun: 1\nactors: {}"),
             says("s.yaml:4:7: error: unknown step \"wrte\"; did you mean \"write\"?\n    4 |     "
                  "- wrte: 1\n      |       ^") &&
                 says("s.yaml:5:14: error: \"soon\" is no duration") &&
                 says("s.yaml:6:14: error: unknown name $nmae") &&
                 says("s.yaml:7:15: error: unknown actor \"b\"") &&
                 says("did you mean \"entries\"?") && says("did you mean \"runs\"?") &&
                 says("s.yaml:10:1: error: duplicate key \"actors\""));
  CHECK_THAT(run("actors: {a: []}"), says("nothing to run"));
  CHECK_THAT(run("actors: {a: [\"x]}"), says("not valid YAML"));
}

}  // namespace
}  // namespace heddle::detail
