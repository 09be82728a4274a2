#include <cstdlib>
#include <set>

#include "search/programs_for_test.hpp"

namespace heddle::testing {
namespace {

detail::SearchResult exhaust(const detail::Body& body, std::optional<std::uint64_t> bound = {},
                             std::uint64_t runs = 1'000'000) {
  detail::InProcessRunner runner(body, {.spurious_wakeups = false});
  return detail::search(runner, {"exhaustive", 1, runs, bound});
}

TEST_CASE("exhaustive reaches exactly the outcomes of brute force, in fewer runs") {
  const char* more = std::getenv("GENERATED_PROGRAMS");
  double runs = 0;
  double schedules = 0;
  for (std::uint64_t seed = 0; seed < (more != nullptr ? std::stoull(more) : 400); ++seed) {
    detail::Rng rng(detail::derive(seed, 0));
    const programs::Program program = programs::generate(rng);
    const programs::Interpreter oracle(program);
    std::set<programs::Result> reached;
    const auto found = exhaust([&] { reached.insert(programs::Machine().run(program)); });
    INFO("program " << seed);
    REQUIRE(found.exhausted);
    REQUIRE(reached == oracle.results);
    CHECK(static_cast<double>(found.runs) <= oracle.schedules);
    runs += static_cast<double>(found.runs);
    schedules += oracle.schedules;
  }
  if (more != nullptr) WARN(runs << " runs for " << schedules << " schedules");
  CHECK(runs * 10 < schedules);
}

/// A body of `tasks` tasks that each do `work(shared)`.
template <class Shared, class Work>
detail::Body each(int tasks, Work work) {
  return [=] {
    Shared shared;
    TaskGroup group;
    for (int task = 0; task < tasks; ++task) group.spawn([&] { work(shared); });
    group.join();
  };
}

TEST_CASE("exhaustive makes one run for each order that matters") {
  CHECK(exhaust(each<Atomic<int>>(4, [](auto& value) { value.load(); })).runs == 1);
  CHECK(exhaust(each<Atomic<int>>(4, [](auto& value) { ++value; })).runs == 24);
  CHECK(exhaust(each<Mutex>(3, [](auto& mutex) { const std::lock_guard lock(mutex); })).runs == 6);
  CHECK(exhaust([] { choose(1, 3), choose(0, 1); }).runs == 6);
}

TEST_CASE("exhausted is true only when nothing was left out") {
  const auto increments = each<Atomic<int>>(3, [](auto& value) { value = value + 1; });
  CHECK(exhaust(increments).exhausted);
  CHECK(exhaust(increments, 50).exhausted);
  CHECK_THAT(exhaust(increments, 1).omission, says("more preemptions than 1"));
  CHECK_THAT(exhaust(increments, {}, 3).omission, says("used up"));
  const auto spin = exhaust([] {
    Atomic<bool> flag;
    const Task setter = spawn([&] { flag = true; });
    while (!flag) yield();
  });
  CHECK((!spin.exhausted && !spin.failure));
  CHECK_THAT(spin.omission, says("spins"));
}

TEST_CASE("a preemption bound finds exactly the bugs within it") {
  const auto lost_update = [] {
    Atomic<int> total;
    Task other = spawn([&] { total = total + 1; });
    total = total + 1;
    other.join();
    require(total == 2, "total");
  };
  CHECK(!exhaust(lost_update, 0).failure);
  CHECK(exhaust(lost_update, 1).failure);
}

TEST_CASE("exhaustive sees plain data that is shared across a yield") {
  std::set<int> totals;
  exhaust([&] {
    int total = 0;
    each<int>(2, [&](int) {
      const int seen = total;
      yield();
      total = seen + 1;
    })();
    totals.insert(total);
  });
  CHECK(totals == std::set{1, 2});
}

}  // namespace
}  // namespace heddle::testing
