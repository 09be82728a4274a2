#include <ranges>

#include "memory/litmus_for_test.hpp"
#include "search/explore_for_test.hpp"

using namespace heddle;
using namespace heddle::litmus;
using namespace heddle::testing;

namespace {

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
    {"IRIW", {{put(0, 1)}, {put(1, 1)}, {get(0), get(1)}, {get(1), get(0)}}, {0, 0, 1, 0, 1, 0, 1, 1}},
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

}  // namespace

TEST_CASE("Weak memory shows what a brute-force enumeration of the model allows, and no more") {
  std::mt19937 rng(1);
  std::size_t with_weak_results = 0;
  for (int count = 0; count < 2000; ++count) {
    Program program = generate(rng);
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
  CHECK(with_weak_results > 200);
}

TEST_CASE("The litmus tests show their weak results under every mix of orders") {
  for (auto [name, program, weak_result] : shapes) {
    INFO(name);
    CHECK(results_of(program, "auto").contains(weak_result));
    do {
      INFO(text_of(program));
      REQUIRE(results_of(program) == Enumeration(program).allowed.by_cxx20);
    } while (next_orders(program));
  }
}
