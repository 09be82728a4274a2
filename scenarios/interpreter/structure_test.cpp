#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

TEST_CASE("let draws once") {
  CHECK(solo("let: {n: {between: [1, 1000]}}, echo: {value: $n, returns: $n}") == "passed");
  CHECK_THAT(solo("let: {n: {between: [1, 1000]}}, echo: {value: $n, returns: {at_most: 999}}"),
             says("it is 1000"));
}

TEST_CASE("if takes one branch") {
  const std::string branch = "if: {expect: {entries: [x]}, then: [write: t], else: [write: e]}";
  CHECK(solo("write: x, " + branch, "{entries: [x, t]}") == "passed");
  CHECK(solo(branch, "{entries: [e]}") == "passed");
  CHECK_THAT(solo("if: {expect: {entries: []}, then: [fail: taken]}"), says("taken"));
}

TEST_CASE("do runs a define with its names") {
  const std::string define =
      "define: {twice: [write: $what, write: $what], stop: [fail: stopped]}\n";
  CHECK(run(define +
            "actors: {a: [do: {name: twice, with: {what: x}}]}\nexpect: {entries: [x, x]}") ==
        "passed");
  CHECK_THAT(run(define + "actors: {a: [do: {name: twice, with: {what: x}}, do: stop]}"),
             says("stopped"));
  CHECK_THAT(run(define + "actors: {a: [do: twise]}"), says("did you mean \"twice\""));
  CHECK_THAT(run("define: {p: [do: q], q: [do: p]}\nactors: {a: [do: p]}"), says("error: "));
}

TEST_CASE("setup comes before every actor, and teardown after all") {
  const std::string frame = "setup: [sleep: 1s, write: s]\nteardown: [write: t]\n";
  CHECK(
      run(frame + "actors: {a: {count: 2, steps: [write: x]}}\nexpect: {entries: [s, x, x, t]}") ==
      "passed");
  CHECK_THAT(run("setup: [fail: early]\nactors: {a: [settle]}"), says("early"));
  CHECK_THAT(run("teardown: [expect: {entries: []}]\nactors: {a: [write: x]}"), says("it is [x]"));
}

TEST_CASE("teardown runs after an error, which still fails the run") {
  const Report report = report_of("teardown: [write: tidied]\nactors: {a: [fail: broke]}");
  CHECK_THAT(report.failure.value().message, says("broke"));
  CHECK_THAT(report.text, says("write tidied"));
}

TEST_CASE("an include is merged, and its setup and teardown are joined") {
  const std::string other =
      "part: true\nsetup: [write: s1]\nteardown: [write: t1]\n"
      "actors: {a: [write: theirs], b: [sleep: 1s, write: b]}\nexpect: {elapsed: 1s}";
  const std::string own = "include: other.yaml\nsetup: [write: s2]\nteardown: [write: t2]\n";
  CHECK(run(own + "actors: {a: [write: a]}\nexpect: {entries: {in_order: [s1, s2, a, b, t1], "
                  "length: 6}}",
            "diary", other) == "passed");
  CHECK_THAT(run(own + "actors: {a: [sleep: 2s]}", "diary", other), says("elapsed: expected 1s"));
  CHECK_THAT(run("include: other.yaml", "diary", "include: other.yaml"), says("circle"));
}

TEST_CASE("a known bug is skipped while it fails, and fails once it passes") {
  const Report failing = report_of("known_bug: not yet\nactors: {a: [fail: broke]}");
  CHECK(failing.verdict == Verdict::skipped);
  CHECK(failing.reason == "not yet");
  CHECK_THAT(failing.text, says("broke"));
  CHECK_THAT(run("known_bug: not yet\nactors: {a: [settle]}"), says("remove the mark"));
}

TEST_CASE("an expected failure says what failed") {
  CHECK_THAT(report_of("expect_failure: exception\nactors: {a: [fail: broke]}").text,
             says("broke"));
}

}  // namespace
}  // namespace heddle::detail
