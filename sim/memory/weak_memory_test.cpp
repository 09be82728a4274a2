#include <ranges>

#include "memory/litmus_for_test.hpp"
#include "search/explore_for_test.hpp"
#include "shrink/shrinker.hpp"

namespace heddle::litmus {
namespace {

using namespace std::chrono_literals;
using testing::verdict;

const detail::Rules weak{.weak_atomics = detail::WeakAtomics::all};

/// Every result that a search of the program shows.
std::set<Result> results_of(const Program& program, const std::string& strategy = "exhaustive") {
  std::set<Result> results;
  const auto body = [&] {
    std::array<Atomic<int>, 2> atomics;
    std::vector<Result> seen(program.size());
    TaskGroup group;
    for (std::size_t thread = 0; thread < program.size(); ++thread) {
      group.spawn("thread", [&, thread] {
        for (const Instruction& each : program[thread])
          seen[thread].push_back(carry_out(each, atomics, heddle::fence));
      });
    }
    group.join();
    Result result;
    for (const Result& part : seen) result.insert(result.end(), part.begin(), part.end());
    for (const Atomic<int>& atomic : atomics) result.push_back(atomic.load(relaxed));
    results.insert(result);
  };
  detail::InProcessRunner runner(body, weak);
  const detail::SearchResult found =
      detail::search(runner, {strategy, 1, strategy == "exhaustive" ? 1'000'000U : 1000U});
  REQUIRE(!found.failure);
  REQUIRE(found.exhausted == (strategy == "exhaustive"));
  return results;
}

Instruction get(std::size_t location) { return {Code::load, location, relaxed}; }
Instruction put(std::size_t location, int value) { return {Code::store, location, relaxed, value}; }

struct Shape {
  const char* name;
  Program program;
  Result weak_result;
};

const std::vector<Shape> shapes{
    {"SB", {{put(0, 1), get(1)}, {put(1, 1), get(0)}}, {0, 0, 0, 0, 1, 1}},
    {"MP", {{put(0, 1), put(1, 1)}, {get(1), get(0)}}, {0, 0, 1, 0, 1, 1}},
    {"WRC", {{put(0, 1)}, {get(0), put(1, 1)}, {get(1), get(0)}}, {0, 1, 0, 1, 0, 1, 1}},
    {"IRIW",
     {{put(0, 1)}, {put(1, 1)}, {get(0), get(1)}, {get(1), get(0)}},
     {0, 0, 1, 0, 1, 0, 1, 1}},
    {"RWC", {{put(0, 1)}, {get(0), get(1)}, {put(1, 1), get(0)}}, {0, 1, 0, 0, 0, 1, 1}},
    {"2+2W", {{put(0, 1), put(1, 2)}, {put(1, 1), put(0, 2)}}, {0, 0, 0, 0, 1, 1}}};

bool has_seq_cst_fence(const Program& program) {
  return std::ranges::any_of(program | std::views::join, [](const Instruction& each) {
    return each.code == Code::fence && each.order == seq_cst;
  });
}

/// Moves on to the next way to give the instructions their orders. False after the last.
bool next_orders(Program& program) {
  for (auto& thread : program) {
    for (Instruction& each : thread) {
      const std::vector<Order> orders = orders_for(each.code);
      const auto next = std::ranges::find(orders, each.order) + 1;
      each.order = next != orders.end() ? *next : relaxed;
      if (next != orders.end()) return true;
    }
  }
  return false;
}

TEST_CASE("weak memory shows what a brute-force enumeration of the model allows, and no more",
          "[unsanitized]") {
  // With FULL_MATRIX=1 the programs are larger, which takes minutes.
  const std::size_t accesses = std::getenv("FULL_MATRIX") != nullptr ? 7 : 5;
  std::mt19937 rng(1);
  std::size_t with_weak_results = 0;
  for (int count = 0; count < 2000; ++count) {
    Program program = generate(rng, accesses);
    INFO(text_of(program));
    const Allowed allowed = Enumeration(program).allowed;
    const std::set<Result> results = results_of(program);
    REQUIRE(std::ranges::includes(allowed.by_rc11, results));
    REQUIRE(std::ranges::includes(allowed.by_cxx20, results));
    REQUIRE(std::ranges::includes(results, allowed.in_causal_order));
    if (!has_seq_cst_fence(program)) REQUIRE(results == allowed.by_cxx20);
    for (auto& thread : program) {
      for (Instruction& each : thread) each.order = each.failure = seq_cst;
    }
    with_weak_results += results != Enumeration(program).allowed.by_rc11 ? 1 : 0;
  }
  CHECK(with_weak_results > 100);
}

TEST_CASE("the litmus tests show just what is allowed under every mix of orders", "[unsanitized]") {
  for (const Shape& shape : shapes) {
    Program program = shape.program;
    do {
      INFO(text_of(program));
      REQUIRE(results_of(program) == Enumeration(program).allowed.by_cxx20);
    } while (next_orders(program));
  }
}

TEST_CASE("sampling shows the weak result of each litmus test") {
  for (const Shape& shape : shapes) {
    INFO(shape.name);
    CHECK(results_of(shape.program, "auto").contains(shape.weak_result));
  }
}

/// Passes a message with these orders, after `pause`.
void pass_message(Order write, Order read, Clock::duration pause = {}) {
  Atomic<int> data;
  Atomic<bool> ready;
  TaskGroup group;
  group.spawn("writer", [&] {
    data.store(1, relaxed);
    ready.store(true, write);
  });
  while (!ready.load(read)) {
  }
  if (pause != 0s) sleep_for(pause);
  require(data.load(relaxed) == 1, "arrived");
  group.join();
}

TEST_CASE("heddle's atomics are weak only on request") {
  const auto unordered = [] { pass_message(relaxed, relaxed); };
  CHECK(verdict(unordered) == "passed");
  CHECK(verdict(unordered, {.weak_atomics = detail::WeakAtomics::instrumented}) == "passed");
  CHECK(verdict(unordered, weak).starts_with("arrived"));
  CHECK(verdict([] { pass_message(release, acquire); }, weak) == "passed");
}

TEST_CASE("every task sees a store after a millisecond") {
  CHECK(verdict([] { pass_message(relaxed, relaxed, 999us); }, weak).starts_with("arrived"));
  CHECK(verdict([] { pass_message(relaxed, relaxed, 1ms); }, weak) == "passed");
}

TEST_CASE("locks, queues, spawning and joining order weak atomics") {
  const auto body = [] {
    std::array<Atomic<int>, 4> values;
    Mutex mutex;
    Queue<int> queue(1);
    bool was_locked = false;
    const auto sees = [&](std::size_t index) { require(values[index].load(relaxed) == 1, "seen"); };
    TaskGroup group;
    group.spawn([&] { sleep_for(1us); });
    values[0].store(1, relaxed);
    group.spawn([&] {
      sees(0);
      values[1].store(1, relaxed);
      queue.put(0);
      values[2].store(1, relaxed);
      {
        const std::lock_guard lock(mutex);
        was_locked = true;
      }
      values[3].store(1, relaxed);
    });
    queue.get();
    sees(1);
    if (const std::lock_guard lock(mutex); was_locked) sees(2);
    group.join();
    sees(3);
  };
  detail::Rules rules = weak;
  rules.extra_steps.stale_reads = true;
  CHECK(verdict(body, rules) == "passed");
}

TEST_CASE("sequentially consistent atomics make the same runs under weak memory") {
  const auto body = [] {
    Atomic<int> value;
    TaskGroup group;
    for (int task = 0; task < 3; ++task) {
      group.spawn([&] {
        value = value + 1;
        heddle::fence(seq_cst);
        int expected = 1;
        value.compare_exchange_strong(expected, 0);
      });
    }
    group.join();
  };
  detail::InProcessRunner strong_runner(body, {});
  detail::InProcessRunner weak_runner(body, weak);
  CHECK(detail::search(weak_runner, {"auto", 1, 400}).digest ==
        detail::search(strong_runner, {"auto", 1, 400}).digest);
  CHECK(!weak_runner.rules().extra_steps.stale_reads);
}

TEST_CASE("stale reads replay, and those that a failure does not need shrink away") {
  const auto body = [] {
    Atomic<int> noise;
    TaskGroup group;
    for (int task = 0; task < 2; ++task) {
      group.spawn([&] {
        for (int turn = 1; turn < 6; ++turn) noise.store(noise.load(relaxed) + turn, relaxed);
      });
    }
    group.join();
    pass_message(relaxed, acquire);
  };
  const auto stale_reads = [](const detail::Outcome& outcome) {
    return std::ranges::count(outcome.choices, detail::ChoiceKind::stale, &detail::Choice::kind);
  };
  std::ptrdiff_t before_shrinking = 0;
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    detail::InProcessRunner runner(body, weak);
    const auto failure = detail::search(runner, {"auto", seed, 1000}).failure;
    REQUIRE(failure);
    before_shrinking += stale_reads(*failure);
    CHECK(testing::replay(runner, failure->choices).outcome.choices == failure->choices);
    CHECK(stale_reads(detail::shrink(runner, *failure, 2000, {})) == 1);
  }
  CHECK(before_shrinking > 5);
}

}  // namespace
}  // namespace heddle::litmus
