#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

/// Three nodes that count their boots, and note from whom they have heard.
struct Trio {
  void serve(const std::string& name) {
    ++boots;
    while (const auto from = network[name].receive()) heard.insert(*from + name);
  }
  std::vector<std::string> call_round() {
    heard.clear();
    for (const heddle::Node* from : {&a, &b, &c}) {
      for (const heddle::Node* to : {&a, &b, &c}) {
        if (from != to) network[from->name()].send(to->name(), from->name());
      }
    }
    settle();
    return {heard.begin(), heard.end()};
  }

  int boots = 0;
  std::set<std::string> heard;
  Network<std::string> network{"a", "b", "c"};
  heddle::Node a{"a", [this] { serve("a"); }};
  heddle::Node b{"b", [this] { serve("b"); }};
  heddle::Node c{"c", [this] { serve("c"); }};
};

const auto trio = System<Trio>("trio", "Three nodes.")
                      .operation("round", "Each sends to the others.", &Trio::call_round)
                      .observable("boots", "Of all.", [](const Trio& it) { return it.boots; });

std::string on_trio(const std::string& steps) {
  return run("actors:\n  x: [settle, " + steps + "]", "trio");
}

std::string heard_after(const std::string& steps, const std::string& pairs) {
  return on_trio(steps + ", round: {returns: [" + pairs + "]}");
}

TEST_CASE("a scenario cuts nodes apart, and heals them") {
  CHECK(heard_after("partition: a", "bc, cb") == "passed");
  CHECK(heard_after("partition: [a, b]", "ac, bc, ca, cb") == "passed");
  CHECK(heard_after("partition: [[a, c], b]", "ac, ca") == "passed");
  CHECK(heard_after("partition: [a, b, c]", "") == "passed");
  CHECK(heard_after("partition: {from: [a, b], to: c}", "ab, ba, ca, cb") == "passed");
  CHECK(heard_after("partition: {one_of: [a, b]}, heal", "ab, ac, ba, bc, ca, cb") == "passed");
  CHECK_THAT(heard_after("let: {n: {one_of: [a, b]}}, partition: $n", "bc, cb"), says("[ac, ca]"));
}

TEST_CASE("a scenario crashes, restarts and pauses nodes") {
  CHECK(heard_after("crash: a, kill: b", "ac, bc") == "passed");
  CHECK(on_trio("crash: a, sleep: 1h, expect: {boots: 3}, restart: a, restart: b, settle, "
                "expect: {boots: 5}") == "passed");
  CHECK(heard_after("pause: {node: c, for: 1m}", "ab, ba, ca, cb") == "passed");
  CHECK(heard_after("pause: {node: c, for: 1m}, sleep: 1m", "ab, ac, ba, bc, ca, cb") == "passed");
}

TEST_CASE("a step on nodes says what is wrong with it") {
  CHECK_THAT(on_trio("crash: d"), says("there is no node \"d\""));
  CHECK_THAT(on_trio("partition: [a, [b, d]]"), says("there is no node or endpoint \"d\""));
  CHECK_THAT(on_trio("partition: [a, [a, b]]"), says("a is on both sides"));
  CHECK_THAT(on_trio("partition: [a]"), says("s.yaml:3:26: error: \"partition\" needs"));
  CHECK_THAT(on_trio("partition: {from: a}"), says("needs \"from\" and \"to\""));
  CHECK_THAT(on_trio("pause: a"), says("\"node\" and \"for\""));
  CHECK_THAT(on_trio("heal: a"), says("\"heal\" takes no value"));
  CHECK_THAT(solo("restart: a"), says("the system has none"));
}

}  // namespace
}  // namespace heddle::detail
