#include <fmt/format.h>

#include <testing/catch.hpp>

#include "reader/node.hpp"

namespace heddle::detail {
namespace {

std::string complaints_about(const std::string& text) {
  const Source source{"s.yaml", text};
  Diagnostics diagnostics;
  read_yaml(source, diagnostics);
  return diagnostics.render();
}

TEST_CASE("a # that cuts a text short gets a warning") {
  CHECK_THAT(complaints_about("a: b\nname: B\u00fcg #123 again\n"),
             says(R"(s.yaml:2:11: warning: "#123 again" is a comment, so "name" is only)"));
  CHECK_THAT(complaints_about("known_bug: #123\na: b"), says(R"("known_bug" is empty)"));
  for (const char* text : {"Name: Bug # 123", "skip: see #general", "- put: room #5  ",
                           "- get:\n    throws: no order #5", "description: one\n  two #3",
                           "a: {name: Bug #1, b: c}"}) {
    CHECK_THAT(complaints_about(text), says("warning: \"#"));
  }
}

TEST_CASE("an ordinary comment gets no warning") {
  for (const char* text :
       {"name: orders # 2 users", "name: orders  #123", "name: 'Bug #123' #1", "name: C#1",
        "name: a #", "name: a ## b", "name: a\n#123", "sleep: 3600s #1", "background: yes #2",
        "put: a #1 goes first", "put: a #first", "- tick #2", "actors: #1\n  a: []", "cancel: #1",
        "description: | #1\n  Bug #123", "a: &x b\nname: *x #1"}) {
    INFO(text);
    CHECK(complaints_about(text).empty());
  }
}

TEST_CASE("a word processor's bullet is named on its own line") {
  for (const std::string bullet : {"\u2013 ", "\u2014", "\u2022\t", "\uf0b7\u00a0", "* "}) {
    for (const char* before : {"# none\n", "  - get\n", "  - put: a\n"}) {
      for (const char* step : {"get\n", "put: a\n", "repeat:\n      times: 2\n"}) {
        for (const std::string& after : {std::string(), std::string("  - get\n"),
                                         "  " + bullet + "put: b\n", std::string("b: c\n")}) {
          const std::string text = fmt::format("a:\n{}  {}{}{}", before, bullet, step, after);
          INFO(text);
          CHECK_THAT(complaints_about(text), says("s.yaml:3:3: error: ") && says("plain \"- \""));
        }
      }
    }
  }
}

TEST_CASE("a dash within a text is text") {
  for (const char* text :
       {"description: |\n  \u2022 one\n  \u2013 two", "description:\n  \u2022 one\n  \u2022 two",
        "x-notes:\n  \u2013 one", "put: \u2013 a", "put: one\n  \u2013 two", "put:\n  \u22125",
        "put:\n  '\u2022 a'"}) {
    INFO(text);
    CHECK(complaints_about(text).empty());
  }
  CHECK_THAT(complaints_about("description: |\n  \u2022 one\na: b: c"),
             says("s.yaml:3:5: error: this is not valid YAML"));
}

}  // namespace
}  // namespace heddle::detail
