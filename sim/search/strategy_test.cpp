#include <map>

#include "search/distinct_counter.hpp"
#include "search/explore_for_test.hpp"
#include "search/portfolio.hpp"

namespace heddle::testing {
namespace {

const std::vector<std::string> samplers{"auto", "random", "pct", "pos", "surw"};

/// How often, in 6,400 runs, a task's one write comes after all nine of another's.
double share_of_last_place(const std::string& strategy) {
  int last = 0;
  const auto body = [&] {
    Atomic<int> value;
    TaskGroup group;
    group.spawn([&] {
      for (int turn = 0; turn < 9; ++turn) ++value;
    });
    group.spawn([&] { last += value++ == 9 ? 1 : 0; });
    group.join();
  };
  CHECK(verdict(body, {}, strategy, 6400) == "passed");
  return last / 6400.0;
}

TEST_CASE("each strategy has the distribution that its paper gives") {
  CHECK(share_of_last_place("random") < 0.02);
  CHECK(std::abs(share_of_last_place("surw") - 0.1) < 0.02);
  CHECK(share_of_last_place("pct") > 0.25);
}

TEST_CASE("under pos, steps on other objects do not make an order less likely") {
  int last = 0;
  const auto body = [&] {
    Atomic<int> value;
    TaskGroup group;
    group.spawn([&] {
      for (Atomic<int> own; ++own < 10;) {
      }
      ++value;
    });
    group.spawn([&] { last += value++; });
    group.join();
  };
  CHECK(verdict(body, {}, "pos", 2000) == "passed");
  CHECK(last > 2000 / 12);
}

TEST_CASE("every strategy takes a body with one task, and starves nobody") {
  for (const std::string& strategy : samplers) {
    INFO(strategy);
    CHECK(verdict([] {}, {}, strategy) == "passed");
    CHECK(verdict(
              [] {
                Atomic<bool> stop;
                Atomic<int> work;
                TaskGroup group;
                for (int task = 0; task < 2; ++task) {
                  group.spawn([&] {
                    while (!stop) ++work;
                  });
                }
                group.spawn([&] { stop = ++work > 0; });
                group.join();
              },
              {.max_steps = 5000}, strategy) == "passed");
  }
}

TEST_CASE("a batch depends only on the seed and its number") {
  detail::BodyRunner runner(
      [] {
        Atomic<int> value;
        TaskGroup group;
        for (int task = choose(2, 5); task > 0; --task) group.spawn([&] { value = value + 1; });
        group.join();
      },
      {});
  constexpr std::uint64_t batch = detail::Portfolio::batch_size;
  for (const std::string& strategy : samplers) {
    detail::Portfolio whole(strategy, 5);
    detail::Portfolio part(strategy, 5);
    for (std::uint64_t run = 0; run < batch; ++run) whole.run(runner, run);
    for (std::uint64_t run = batch; run < 2 * batch; ++run) {
      const auto choices = whole.run(runner, run).choices;
      REQUIRE(part.run(runner, run).choices == choices);
    }
  }
}

TEST_CASE("distinct runs are counted exactly, and then nearly") {
  detail::DistinctCounter counter;
  for (std::uint64_t run = 0; run < 3000; ++run) counter.add(detail::derive(0, run % 1000));
  CHECK(counter.count() == 1000);
  for (std::uint64_t run = 0; run < 300'000; ++run) counter.add(detail::derive(0, run));
  CHECK(std::abs(static_cast<double>(counter.count()) / 300'000 - 1) < 0.02);
}

}  // namespace
}  // namespace heddle::testing
