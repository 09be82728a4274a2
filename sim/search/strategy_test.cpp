#include <map>

#include "search/distinct_counter.hpp"
#include "search/explore_for_test.hpp"
#include "search/portfolio.hpp"
#include "search/programs_for_test.hpp"

namespace heddle::testing {
namespace {

const std::vector<std::string> samplers{"auto", "random",    "pct",     "pos",
                                        "surw", "hold_back", "feedback"};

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

void sample_and_replay(detail::Runner& runner, const std::string& strategy, std::uint64_t runs) {
  detail::Portfolio portfolio(strategy, 1);
  for (std::uint64_t run = 0; run < runs; ++run) {
    const detail::Outcome sampled = portfolio.run(runner, run);
    REQUIRE(sampled.message.empty());
    if (run < 10) REQUIRE(replay(runner, sampled.choices).outcome.choices == sampled.choices);
  }
}

TEST_CASE("samplers reach only the outcomes of brute force, and all of them in small programs") {
  int small = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    detail::Rng rng(detail::derive(seed, 1));
    const programs::Program program = programs::generate(rng);
    const programs::Interpreter oracle(program);
    std::set<programs::Result> reached;
    detail::InProcessRunner runner([&] { reached.insert(programs::Machine().run(program)); },
                                   {.spurious_wakeups = false});
    for (const char* strategy : {"random", "auto"}) {
      INFO("program " << seed << " with " << strategy);
      reached.clear();
      const bool is_small = oracle.schedules <= 40;
      sample_and_replay(runner, strategy, is_small ? 400 : 20);
      REQUIRE(std::ranges::includes(oracle.results, reached));
      if (is_small) REQUIRE(reached == oracle.results);
      small += is_small ? 1 : 0;
    }
  }
  CHECK(small > 20);
}

TEST_CASE("a crowd gets through a lock one by one, while some of it gives up or is cancelled") {
  constexpr int crowd = 300;
  std::set<int> first_in;
  const auto body = [&] {
    Semaphore door(0);
    std::vector<int> order;
    std::vector<Task> tasks;
    tasks.reserve(crowd);
    for (int task = 0; task < crowd; ++task) {
      tasks.push_back(spawn([&, task] {
        if (!door.try_acquire_for(task % 10 == 1 ? 1s : 1h)) return;
        order.push_back(task);
        door.release();
      }));
    }
    sleep_for(1s);
    door.release();
    for (int task = 2; task < crowd; task += 10) tasks[task].cancel();
    for (Task& task : tasks) task.join();
    require(order.size() >= crowd * 8 / 10 && elapsed() == 1s, "nobody_is_forgotten");
    first_in.insert(order.front());
  };
  detail::InProcessRunner runner(body, {});
  for (const std::string& strategy : samplers) {
    INFO(strategy);
    first_in.clear();
    // Feedback often repeats an earlier run past the point at which the first task gets in.
    sample_and_replay(runner, strategy, strategy == "feedback" ? 36 : 12);
    CHECK(first_in.size() > 6);
  }
}

TEST_CASE("a batch depends only on the seed and its number") {
  detail::InProcessRunner runner(
      [] {
        Atomic<int> value;
        TaskGroup group;
        for (int task = choose(2, 5); task > 0; --task) group.spawn([&] { value = value + 1; });
        group.join();
      },
      {});
  constexpr std::uint64_t batch = detail::batch_size;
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

TEST_CASE("a runner's first batch does not differ from a later one with the same seed") {
  detail::InProcessRunner runner(
      [] {
        TaskGroup group;
        group.spawn([] {});
        Atomic<int> made_after_a_spawn;
        for (int task = 0; task < 3; ++task) group.spawn([&] { ++made_after_a_spawn; });
        group.join();
      },
      {});
  const std::uint64_t first = detail::search(runner, {"auto", 1, 64}).digest;
  CHECK(detail::search(runner, {"auto", 1, 64}).digest == first);
}

TEST_CASE("observers change no run") {
  struct Counter final : detail::StepObserver {
    void on_step(const detail::TaskState& /*task*/) override { ++steps; }
    std::uint64_t steps = 0;
  };
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    detail::Rng rng(detail::derive(seed, 3));
    const programs::Program program = programs::generate(rng);
    detail::InProcessRunner runner([&] { programs::Machine().run(program); }, {});
    const detail::SampledRun sample{.seed = seed};
    const detail::Outcome alone = runner.run({sample}).outcome;
    Counter counter;
    const auto observe = [&](detail::Execution& run) { run.observers.add(counter); };
    REQUIRE(runner.run({sample, detail::Detail::report}, observe).outcome.choices == alone.choices);
    REQUIRE(counter.steps == alone.steps);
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
