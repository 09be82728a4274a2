#include "coverage/render.hpp"

#include <testing/catch.hpp>

namespace heddle::detail {
namespace {

PointCoverage point_at(std::uint32_t line, std::uint32_t column, std::uint64_t runs) {
  return {{Point::Kind::step, "s.yaml", line, column, "put"}, runs};
}

std::string page_of_file(std::string text, std::vector<PointCoverage> points) {
  return coverage_html({{}, {{"s.yaml", std::move(text), std::move(points)}}});
}

TEST_CASE("a coverage report names what was never reached before all else") {
  const CoverageSummary summary{
      {{.name = "shop",
        .runs = 3,
        .operations = {{"buy", 3, {{"sold out", 1}}}, {"refund", 0}},
        .observables = {{"wait", false, {{Value(std::chrono::seconds(0)), Value(1.5)}}}}}},
      {{"s.yaml", "- put\n", {point_at(1, 3, 0)}}}};
  std::string json = coverage_json(summary);
  std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
  CHECK(json.starts_with(R"({"heddle_coverage":1,"never_reached":[)"
                         R"({"kind":"operation","name":"refund","system":"shop"},)"
                         R"({"kind":"step","name":"put","line":1,"column":3,"file":"s.yaml"}],)"
                         R"("totals":{"operations":{"reached":1,"total":2},)"));
  CHECK_THAT(json, says(R"("least":"0s","most":1.5)"));
  const std::string html = coverage_html(summary);
  CHECK(html.find("refund") < html.find("buy"));
}

TEST_CASE("the coverage page finds a point by YAML's lines and columns") {
  CHECK_THAT(page_of_file("# a\u2028\u00fc: [put, get]\n", {point_at(2, 5, 0), point_at(2, 10, 1)}),
             says("partly\"><i>2</i><code>\u00fc: [<mark>put</mark>, get]</code>"));
  CHECK_THAT(page_of_file(std::string(1000, ' ') + "put", {point_at(1, 1001, 0)}),
             says("<mark>put</mark>"));
  for (const char* text : {"", "a", "a\n"}) {
    CHECK_THAT(page_of_file(text, {point_at(0, 0, 0), point_at(1, 90, 0), point_at(7, 1, 0)}),
               says("id=\"f0-0\"") && says("id=\"f0-1\"") && says("id=\"f0-2\""));
  }
}

TEST_CASE("the coverage page shows markup and stray bytes as text") {
  const std::string hostile = "<u>\"&\x1b\xff";
  const std::string html =
      coverage_html({{{hostile,
                       1,
                       {{hostile, 0, {{hostile, 1}}}},
                       {{hostile, 0}},
                       {{hostile, 0}},
                       {{hostile, false, {{hostile, hostile + '2'}}}}}},
                     {{hostile,
                       hostile + std::string(30, '\n') + hostile + std::string(30, '\n'),
                       {{{Point::Kind::check, hostile, 1, 1, hostile}, 0}}}}});
  CHECK(html.find("<u>") == std::string::npos);
  CHECK(html.find_first_of("\x1b\xff") == std::string::npos);
  CHECK_THAT(html, says("&#60;u&#62;&#34;&#38;\\x1b\\xff"));
}

}  // namespace
}  // namespace heddle::detail
