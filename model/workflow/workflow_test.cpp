#include "workflow/workflow.hpp"

#include <heddle/catch2.hpp>
#include <testing/catch.hpp>

#include "workflow/checked_workflow.hpp"
#include "workflow/compare_modes.hpp"
#include "workflow/defects/fan_in_fires_early.hpp"
#include "workflow/defects/loop_outlives_run.hpp"
#include "workflow/defects/same_step_delivery.hpp"
#include "workflow/defects/shared_executor_state.hpp"
#include "workflow/script.hpp"

namespace heddle::model::workflow {
namespace {

using namespace std::chrono_literals;
using Map = Value::Map;
using List = Value::List;
using Numbers = std::vector<int>;

constexpr int executor_count = 3;
// Generated cycles multiply their messages, so they must end soon.
constexpr std::size_t few_supersteps = 3;

rc::Gen<Numbers> numbers(int most_items, int below) {
  return rc::gen::resize(
      most_items, rc::gen::container<Numbers>(rc::gen::resize(100, rc::gen::inRange(0, below))));
}

std::string name_at(int index) { return fmt::format("e{}", index); }

/// The executors whose bits are set.
List names_in(int mask) {
  List names;
  for (int index = 0; index < executor_count; ++index) {
    if ((mask >> index & 1) != 0) names.emplace_back(name_at(index));
  }
  return names;
}

/// Any actions and edges of every kind, cycles, failures and conflicting writes included.
Graph any_graph() {
  const List actions{"send",
                     "output",
                     Map{{"work", 1}},
                     "count",
                     "ask",
                     Map{{"append", "x"}},
                     Map{{"read", "k"}},
                     Map{{"write", "k"}},
                     Map{{"add", 1}}};
  Map executors;
  for (int index = 0; index < executor_count; ++index) {
    List script;
    std::set<int> used;
    for (const int action : draw(numbers(4, static_cast<int>(actions.size())))) {
      if (used.insert(action).second) script.push_back(actions[action]);
    }
    script.insert(script.end(), {"output", "send"});
    executors.emplace_back(name_at(index), script);
  }

  constexpr int subsets = (1 << executor_count) - 1;
  // Without this edge, most graphs would end in their first superstep.
  List edges{Map{{"from", "e0"}, {"to", List{"e1", "e2"}}}};
  for (const int code : draw(numbers(3, subsets * subsets * 3))) {
    Map edge{{"from", names_in(code % subsets + 1)},
             {"to", names_in(code / subsets % subsets + 1)}};
    if (code / (subsets * subsets) == 2) edge.emplace_back("when", Map{{"below", 2}});
    edges.emplace_back(edge);
  }
  return read_graph(
      Map{{"executors", executors}, {"edges", edges}, {"per_run", names_in(subsets)}});
}

/// Takes a run through two halts, with a response or new input between them.
void drive(CheckedRun& run, bool streaming) {
  const auto to_halt = [&] { return (streaming ? stream_to_halt(run) : run.collect()).status; };
  const Status status = to_halt();
  sometimes(status == Status::failed, "failed");
  sometimes(status == Status::pending_requests, "asked");
  if (status == Status::failed) return;
  if (run.requests().empty()) {
    run.send(1);
  } else {
    run.respond(std::string(run.requests().front()), 0);
  }
  to_halt();
}

/// Two runs of any graph in any mode, whose consumers may be cancelled at any point.
void traffic(const Parts& parts) {
  const Mode mode = modes.at(choose(std::size_t{0}, modes.size() - 1));
  CheckedWorkflow workflow(any_graph(), {mode, few_supersteps, parts});
  const auto client = [&] {
    CheckedRun& run = workflow.start(0);
    Task consumer = spawn("consumer", [&] { drive(run, choose(0, 1) == 1); });
    if (choose(0, 3) == 3) {
      for (int delay = choose(0, 20); delay > 0; --delay) yield();
      consumer.cancel();
    }
    consumer.join();
    run.close();
  };
  Task first = spawn("first", client);
  if (mode != Mode::concurrent) first.join();
  client();
  first.join();
}

template <class Variant>
constexpr Parts with_run{.run = make_run<Variant>};

std::string broken_by(const Parts& parts) {
  const Report report =
      check([&] { traffic(parts); }, {.runs = 2000, .seed = 1, .out = "", .shrink_runs = 0});
  return report.failure ? report.failure->property : "nothing";
}

std::string objection_to(const Graph& graph, Mode mode = Mode::off_thread) {
  try {
    validate(graph, mode);
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

void relay(const Message& message, Context& context) { context.send(message.value); }

TEST_CASE("any workflow keeps its properties in any mode") {
  const Report report = check([] { traffic({}); }, {.runs = 500, .seed = 1, .out = ""});
  INFO(report.text);
  REQUIRE(report.passed());
  CHECK(report.sometimes.at("failed") > 0);
  CHECK(report.sometimes.at("asked") > 0);
}

TEST_CASE("the modes of a workflow agree on any graph") {
  HEDDLE_CHECK([] { compare_modes(any_graph(), {.max_supersteps = few_supersteps}, 0); },
               {.runs = 150, .seed = 1, .out = ""});
}

TEST_CASE("outputs that differ from mode to mode do not agree") {
  const auto body = [] {
    int calls = 0;
    const auto count = [&](const Message&, Context& context) { context.output(++calls / 4); };
    compare_modes({{{"count", count}}}, {}, 0);
  };
  CHECK_THAT(check(body, {.runs = 1, .seed = 1, .out = "", .shrink_runs = 0}).text,
             says("modes_agree: off_thread, collected, is idle with [0], but lockstep, streaming, "
                  "is idle with [1]"));
}

TEST_CASE("lockstep gives any graph one order of events") {
  const auto body = [] {
    const Graph graph = any_graph();
    const auto events = [&] {
      Workflow workflow(graph, {Mode::lockstep, few_supersteps});
      std::vector<std::string> texts;
      for (const RunEvent& event : workflow.run(0).events) texts.push_back(event.text());
      return texts;
    };
    REQUIRE(events() == events());
  };
  HEDDLE_CHECK(body, {.runs = 150, .seed = 1, .out = ""});
}

TEST_CASE("functions as executors sum the squares of any numbers") {
  const auto body = [] {
    const Numbers terms = draw(numbers(5, 100));
    const auto split = [&](const Message&, Context& context) {
      for (const int term : terms) context.send(term);
    };
    const auto square = [](const Message& message, Context& context) {
      sleep_for(choose(0ms, 5ms));
      context.send(message.value.integer() * message.value.integer());
    };
    const auto total = [](const Message& message, Context& context) {
      std::int64_t sum = 0;
      for (const Value& term : message.value.list()) sum += term.integer();
      context.output(sum);
    };
    const auto is_odd = [](const Value& value) { return value.integer() % 2 != 0; };
    const Graph graph{{{"split", split}, {"odd", square}, {"even", square}, {"total", total}},
                      {{{"split"}, {"odd"}, is_odd},
                       {{"split"}, {"even"}, std::not_fn(is_odd)},
                       {{"odd", "even"}, {"total"}}}};

    int expected = 0;
    std::set<int> parities;
    for (const int term : terms) {
      expected += term * term;
      parities.insert(term % 2);
    }
    const std::string outputs = parities.size() == 2 ? std::to_string(expected) : "";
    REQUIRE(summary_of(compare_modes(graph, {}, {})) == "idle with [" + outputs + "]");
  };
  HEDDLE_CHECK(body, {.runs = 30, .seed = 1, .out = ""});
}

// The scenarios find every defect. Those below need a graph of the right shape, a second run or a
// cancellation.
TEST_CASE("generated graphs find defects of the workflow") {
  CHECK(broken_by(with_run<SameStepDelivery>) == "superstep_barrier");
  CHECK(broken_by({.router = make_router<FanInFiresEarly>}) == "modes_agree");
  CHECK(broken_by(with_run<SharedExecutorState>) == "runs_isolated");
  CHECK(broken_by(with_run<LoopOutlivesRun>) == "cancellation_cleanup");
}

TEST_CASE("a graph that cannot run is refused with the cause") {
  CHECK_THAT(objection_to({}), says("no executors"));
  CHECK_THAT(objection_to({{{"a", relay}, {"a", relay}}}), says("two executors are named a"));
  CHECK_THAT(objection_to({{{"a", relay}}, {{{"a"}, {"b"}}}}), says("to b, which is not"));
  const Graph mixed{{{"a", relay}, {"b", relay, Sharing::shareable}, {"c", relay}}};
  CHECK(objection_to(mixed).empty());
  CHECK_THAT(objection_to(mixed, Mode::concurrent), says("these are not: a, c"));
  CHECK_THROWS_WITH(read_graph(Map{{"executors", Map{{"a", List{"sned"}}}}}),
                    says("a: sned is not an action"));
}

}  // namespace
}  // namespace heddle::model::workflow
