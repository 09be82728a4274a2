#include <heddle/heddle.hpp>

#include "base/rng.hpp"
#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

/// A call on a register, which swaps in `value` if it finds `expected`, and returns what it finds.
struct Swap {
  int operator()(int& model) const {
    return expected < 0 || model == expected ? std::exchange(model, value) : model;
  }

  int expected;  ///< Below 0 for any.
  int value;
  int begin;
  int end;
  std::optional<int> result;  ///< Empty if it is unknown.
};

/// Tries every order in which no call comes before one that had returned when it began.
bool some_order_explains(const std::vector<Swap>& calls, int model) {
  if (std::ranges::none_of(calls, [](const Swap& call) { return call.result.has_value(); }))
    return true;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Swap& next = calls[index];
    const auto precedes = [&](const Swap& other) { return other.result && other.end < next.begin; };
    int changed = model;
    const int result = next(changed);
    if (std::ranges::any_of(calls, precedes) || result != next.result.value_or(result)) continue;
    std::vector<Swap> rest = calls;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(index));
    if (some_order_explains(rest, changed)) return true;
  }
  return false;
}

bool checker_accepts(const std::vector<Swap>& calls) {
  const auto body = [&] {
    Linearizable<int> history;
    TaskGroup group;
    for (const Swap& call : calls) {
      const auto wait_for_answer = [&call] {
        sleep_for(std::chrono::seconds(call.end - call.begin));
        return call.result ? *call.result : throw UnknownOutcome();
      };
      group.spawn([&, wait_for_answer] {
        sleep_for(std::chrono::seconds(call.begin));
        try {
          history.call("swap", wait_for_answer, call);
        } catch (const UnknownOutcome&) {
          // It stays in the history.
        }
      });
    }
    group.join();
  };
  return verdict(body, {}, "random", 1) == "passed";
}

TEST_CASE("histories with unknown outcomes are judged as by trying every order") {
  detail::Rng rng(1);
  const auto below = [&](std::uint64_t count) { return static_cast<int>(rng.below(count)); };
  std::map<bool, int> verdicts;
  for (int round = 0; round < 1000; ++round) {
    std::vector<Swap> calls;
    // Calls begin at even times and end at odd ones, so none ties with another.
    for (int count = 2 + below(5); count > 0; --count) {
      const int begin = 2 * below(8);
      calls.push_back({below(4) - 1, below(3), begin, begin + 1 + 2 * below(3),
                       rng.one_in(2) ? std::optional(below(3)) : std::nullopt});
    }
    const bool expected = some_order_explains(calls, 0);
    CAPTURE(round);
    REQUIRE(checker_accepts(calls) == expected);
    ++verdicts[expected];
  }
  CHECK(std::min(verdicts[false], verdicts[true]) > 200);
}

TEST_CASE("many calls may stay open, and each takes effect once at most") {
  const auto judged = [](int last_read) {
    return verdict(
        [&] {
          Linearizable<int> history;
          for (int value = 1; value <= 30; ++value) {
            CHECK_THROWS_AS(
                history.call(
                    "write", [] { throw UnknownOutcome(); }, [=](int& it) { it = value; }),
                UnknownOutcome);
          }
          for (const int read : {0, 7, 3, last_read})
            history.call(
                "read", [&] { return read; }, [](int it) { return it; });
        },
        {}, "random", 1);
  };
  CHECK(judged(20) == "passed");
  CHECK_THAT(judged(7), says("read returned 7"));
}

TEST_CASE("the call of a client that crashes may take effect later") {
  CHECK(verdict([] {
          Network<int> network{"client"};
          Linearizable<int> history;
          Node client("client", [&] {
            history.call(
                "write", [] { sleep_for(1h); }, [](int& it) { it = 1; });
          });
          settle();
          client.crash();
          for (const int read : {0, 1})
            history.call(
                "read", [&] { return read; }, [](int it) { return it; });
        }) == "passed");
}

TEST_CASE("clients are numbered, go on after an unknown outcome, and cannot pass by those alone") {
  std::set<int> clients;
  const auto time_out = [&](int /*command*/, int client) -> int {
    clients.insert(client);
    throw UnknownOutcome();
  };
  const Report report =
      check([&] { Linearizable<int>().run_commands(rc::gen::just(1), time_out, std::plus<>(), 4); },
            {.runs = 20, .seed = 1, .out = ""});
  CHECK(clients == std::set{0, 1, 2, 3});
  CHECK(report.passed());
  CHECK(report.has_gaps());
}

TEST_CASE("histories are split by key") {
  const auto judged = [](int keys_apart) {
    const auto body = [&] {
      std::array<int, 3> counts{};
      LinearizableByKey<int, int>().run_commands(
          rc::gen::element(0, 1, 2), std::identity(),
          [&](int key) { return ++counts.at(key % keys_apart); },
          [](int& count, int /*key*/) { return ++count; });
    };
    return verdict(body, {}, "random", 50);
  };
  CHECK(judged(3) == "passed");
  CHECK_THAT(judged(2), says("which no order of the calls explains"));
}

}  // namespace
}  // namespace heddle::testing
