#include "language/scenario_file.hpp"

#include <heddle/system.hpp>
#include <testing/catch.hpp>

#include "format/encoding.hpp"
#include "values/table_number.hpp"

namespace heddle::detail {
namespace {

struct Shelf {
  void stock(const std::string& /*label*/, double /*amount*/) {}
};

const auto shelf = System<Shelf>("shelf", "Takes stock.")
                       .operation("stock", "Adds some.", &Shelf::stock,
                                  {{"label", "Of what."}, {"amount", "How much."}});

/// The name and the first step's arguments of each case, or the diagnostics.
std::string read(const std::string& text, const std::string& table = "") {
  Diagnostics diagnostics;
  const ScenarioFile file(
      {.kind = "scenario", .name = "", .file = "s.yaml", .text = decode_text(text, "s.yaml")},
      [&](const std::string& path) { return decode_text(table, path); }, diagnostics);
  std::string found = diagnostics.render();
  for (std::size_t index = 0; index < file.titles().size(); ++index) {
    // As a trace would hold it, which must come to the same.
    const Scenario scenario = compile_scenario(file.scenario(index).origin, diagnostics).value();
    found += scenario.origin.name;
    const Step& step = scenario.actors[0].body.steps[0];
    for (const Expression& argument : std::get<Invoke>(step.action).arguments)
      found += '|' + argument.constant.text();
    found += '\n';
  }
  return found;
}

const std::string stock =
    "system: shelf\nactors: {a: [stock: {label: $label, amount: $amount}]}\ncases: ";

std::string read_table(const std::string& table) { return read(stock + "t.csv", table); }

TEST_CASE("a table reads the same however a spreadsheet saved it") {
  for (const std::string& table : std::vector<std::string>{
           "name,label,amount\nfirst,007,1.5\n,\"3,4\",1234.5",
           "\xef\xbb\xbfName;Label;Amount\r\nfirst;007;1,5\r\n;;\r\n\r\n;3,4;1.234,5\r\n",
           "sep=;\nStock, by label;;\n\nname;label;amount;\nfirst;007;1,5;\n;3,4;1 234,5;\n",
           ",amount , label,name\r0,\"1,5\", 007\u00a0,first\r# more\r1,\"1,234.5\",\"3,4\"",
           "name\tlabel\tamount\tnote\nfirst\t007\t1.5\t[see: above\n\t3,4\t1234,5\n"}) {
    CHECK(read_table(table) == "s: first|007|1.5\ns: case 2|3,4|1234.5\n");
  }
}

TEST_CASE("a cell is YAML, and text that YAML would cut short stays whole") {
  CHECK(read_table("label,amount\nroom #5,1\n@home,2\n'no',3\n$$5,4") ==
        "s: case 1|room #5|1\ns: case 2|@home|2\ns: case 3|no|3\ns: case 4|$5|4\n");
  CHECK(read_table("label,amount\n\"5\"\" \u00fc,\nb\",1\n") == "s: case 1|5\" \u00fc,\nb|1\n");
  CHECK_THAT(read_table("label,amount\na,[1"), says("t.csv:2:3: error: in this cell, "));
}

TEST_CASE("a table's faults are shown in the table") {
  CHECK_THAT(read_table("label,amount\na,1\nb,lots\nc"),
             says("t.csv:3:3: error: expected a number, but found \"lots\"\n    3 | b,lots") &&
                 says("t.csv:4:1: error: expected a number"));
  CHECK_THAT(read_table("label,amount\na,1,5"), says("t.csv:2:5: error: this row has 3 cells"));
  CHECK_THAT(read_table("label,amount\n\"a,1\nb,2"), says("t.csv:2:1: error: this quote is never"));
  CHECK_THAT(read_table("label,amuont\na,1"), says("did you mean \"$amuont\"?"));
  CHECK_THAT(read_table("label,amount,amount\na,1,2"), says("two columns"));
  CHECK_THAT(read_table("label,amount\n"), says("the table has no rows"));
  CHECK_THAT(read_table("label,amount\nM\xfcller,1"), says("t.csv:2: this is not UTF-8"));
  CHECK_THAT(read_table("label,amount\na,\"1,234\""), says("ambiguous"));
  CHECK_THAT(read_table("label;amount\na;1.234"), says("write 1,234 or 1234"));
}

TEST_CASE("only what is plainly a spreadsheet's number is rewritten") {
  CHECK(with_plain_number("-2,5 h", ';') == "-2.5 h");
  CHECK(with_plain_number("0,125", ',') == "0.125");
  CHECK(with_plain_number("1.234.567", ';') == "1234567");
  for (const std::string same :
       {"1.234", "1,2,3", "10.0.0.1", "03.04.2026", "1 hour", "007", "1 2"})
    CHECK(with_plain_number(same, ',') == same);
}

TEST_CASE("cases may be written in the scenario") {
  CHECK(read(stock + "[{name: x, label: a, amount: 1}, {name: x, label: b, amount: '2'}]") ==
        "s: x|a|1\ns: x (case 2)|b|2\n");
  CHECK(read("system: shelf\ncases: [{n: 3}]\nname: $n up\n"
             "actors: {a: [stock: {label: {literal: $n}, amount: '${n}0'}]}") ==
        "3 up: case 1|$n|30\n");
  CHECK_THAT(read(stock + "\n- {label: a, amount: 1}\n- {label: b, amont: 1}"),
             says("the case on line 5 has no such key; did you mean \"$amont\"?"));
}

TEST_CASE("a scenario reads the same in UTF-16 and as JSON") {
  const std::string json =
      "{\n\t\"system\":\"shelf\",\"actors\":{\"a\":[{\"stock\":"
      "{\"label\":\"\\ud83d\\ude00\\\\ud83d\",\"amount\":1}}]}}";
  std::string wide = "\xff\xfe";
  for (const char letter : json) (wide += letter) += '\0';
  CHECK(read(json) == "s|\U0001f600\\ud83d|1\n");
  CHECK(read(wide) == read(json));
}

TEST_CASE("what only looks right is refused with its cause") {
  CHECK_THAT(read("actors:\n\ta: []"), says("s.yaml:2:1: error: this line is indented with a tab"));
  CHECK_THAT(read("actors:\n\u00a0\u00a0a: []"), says("s.yaml:2:1: error: this is a no-break"));
  CHECK_THAT(read("system:\u00a0shelf\nactors: {}"), says("s.yaml:1:8: error: this is a no-break"));
  CHECK_THAT(read("system: \u201cshelf\u201d"), says("curly quotes"));
  CHECK_THAT(read("```yaml\nsystem: shelf\n```"), says("Markdown fence"));
  CHECK_THAT(read("system: shelf\n---\nsystem: shelf"), says("a second YAML document"));
  CHECK_THAT(read("system: shelf\nactors: {a: {group: $g, steps: [settle]}}"),
             says("unknown name $g"));
}

TEST_CASE("a table is refused if its cases together are too large") {
  std::string table = "n\n";
  for (int row = 0; row < 1000; ++row) table += "1\n";
  CHECK_THAT(
      read("system: shelf\ncases: t.csv\nactors: {a: {count: 9000, steps: [sleep: $n]}}", table),
      says("over the limit of 2000000"));
}

}  // namespace
}  // namespace heddle::detail
