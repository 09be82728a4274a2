// One test, as a scenario and in C++. Its operations are as small as any can be, so that the
// interpreter's share is as large as it can be.
#include <heddle/heddle.hpp>
#include <heddle/system.hpp>

#include "benchmarks/measure.hpp"
#include "interpreter/run_scenario.hpp"
#include "language/scenario_file.hpp"

namespace heddle::bench {
namespace {

struct Tally {
  void add(int amount) {
    const std::lock_guard lock(mutex);
    total += amount;
  }
  Mutex mutex;
  int total = 0;
};

const auto registration =
    System<Tally>("tally", "A sum behind a mutex.")
        .operation("add", "Adds to it.", &Tally::add, {{"amount", "How much."}})
        .observable("total", "The sum.", [](const Tally& tally) { return tally.total; });

constexpr const char* as_scenario = R"(
system: tally
actors:
  adder:
    count: 4
    steps:
      - repeat: {times: 25, steps: [add: $i, add: {between: [1, 9]}, sleep: 1s]}
expect: {total: {at_least: 1400}}
)";

void in_cpp() {
  Tally tally;
  TaskGroup adders;
  for (int adder = 0; adder < 4; ++adder) {
    adders.spawn("adder", [&] {
      for (int round = 1; round <= 25; ++round) {
        tally.add(round);
        tally.add(choose(1, 9));
        sleep_for(std::chrono::seconds(1));
      }
    });
  }
  adders.join();
  require(tally.total >= 1400, "expect", "the total is {}", tally.total);
}

void interpreted(std::uint64_t runs) {
  detail::Diagnostics diagnostics;
  const auto scenario = detail::compile_scenario(
      {.kind = "scenario", .name = "", .file = "tally.yaml", .text = as_scenario}, diagnostics);
  const Report report =
      detail::run_scenario(scenario.value(), {.runs = runs, .seed = 1, .out = ""}, "heddle").report;
  if (!report.passed() || report.runs != runs) throw std::logic_error(report.text);
}

}  // namespace

void interpreter() {
  compare("tally", {{"as a scenario", interpreted}, {"in C++", checked(in_cpp, "auto")}});
}

}  // namespace heddle::bench
