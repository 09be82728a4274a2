#include "shrink/shrinker.hpp"

#include <heddle/fault.hpp>
#include <heddle/link.hpp>
#include <heddle/node.hpp>

#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

/// The faults that strike, as "name" or "name=strength", in order.
std::vector<std::string> strikes_in(const detail::Outcome& run) {
  std::vector<std::string> strikes;
  for (const detail::Choice& choice : run.choices) {
    if (!is_fault(choice.kind) || choice.value == 0) continue;
    strikes.emplace_back(choice.kind == detail::ChoiceKind::stall ? "stall" : choice.fault.name());
    if (choice.bound > 1) strikes.back() += '=' + std::to_string(choice.value);
  }
  return strikes;
}

detail::Outcome first_failure(detail::Runner& runner, std::uint64_t seed) {
  return detail::search(runner, {"auto", seed, 1000}).failure.value();
}

/// Fails if "first" strikes at entry 30 and "second" at entry 45, whatever else does.
void log_with_two_weak_entries() {
  Store<int, int> disk;
  Link<int> noise;
  bool is_weakened = false;
  Node writer("writer", [&] {
    for (int entry = disk.read(0).value_or(0); entry < 50; ++entry) {
      noise.send(entry);
      is_weakened |= fault("first") && entry == 30;
      if (fault("second") && entry == 45) require(!is_weakened, "whole");
      disk.write(0, entry + 1);
      disk.sync();
    }
  });
  writer.join();
}

TEST_CASE("a long run loses all its spare faults, though restarts renew the task that they hit",
          "[unsanitized]") {
  detail::InProcessRunner runner(
      log_with_two_weak_entries,
      {.faults = {{"first", 0.5}, {"second", 0.5}, {"drop", 0.3}, {"restart", 0.1}}});
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    CAPTURE(seed);
    const detail::Outcome found = first_failure(runner, seed);
    REQUIRE(strikes_in(found).size() > 30);
    CHECK(strikes_in(detail::shrink(runner, found, 5000)) ==
          std::vector<std::string>{"first", "second"});
  }
}

TEST_CASE("many weak faults, of which none can go, are traded for the fewest strong ones") {
  detail::InProcessRunner runner(
      [] {
        for (int turn = 0; turn < 40; ++turn) sleep_for(fault_duration("lag", 1s));
        require(elapsed() < 2500ms, "in_time");
      },
      {.faults = {{"lag", 0.5}}});
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    CAPTURE(seed);
    CHECK(strikes_in(detail::shrink(runner, first_failure(runner, seed), 5000)).size() == 3);
  }
}

TEST_CASE("a stall that a failure does not need goes, even if the budget is too small") {
  const auto crowd = [] {
    Mutex mutex;
    TaskGroup group;
    for (int task = 0; task < 50; ++task) {
      group.spawn([&] {
        for (int turn = 0; turn < 10; ++turn) const std::lock_guard lock(mutex);
      });
    }
    group.join();
    require(false, "never");
  };
  detail::InProcessRunner runner(crowd, {.max_stall = 100'000'000});
  int stalled = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    const detail::Outcome found = first_failure(runner, seed);
    stalled += strikes_in(found).empty() ? 0 : 1;
    const detail::ShrunkOutcome least = detail::shrink(runner, found, 50);
    CHECK(least.budget_ran_out);
    CHECK(strikes_in(least).empty());
  }
  CHECK(stalled >= 3);
}

TEST_CASE("the shrinker says whether its budget ran out, and gives one seed one result") {
  detail::InProcessRunner runner(
      [] {
        for (int turn = 0; turn < 20; ++turn) sleep_for(fault_duration("lag", 1s));
        require(elapsed() < 700ms, "in_time");
      },
      {.faults = {{"lag", 0.5}}});
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    CAPTURE(seed);
    const detail::Outcome found = first_failure(runner, seed);
    CHECK_FALSE(detail::shrink(runner, found, 0).budget_ran_out);
    CHECK(detail::shrink(runner, found, 5).budget_ran_out);
    const detail::ShrunkOutcome least = detail::shrink(runner, found, 20'000);
    CHECK_FALSE(least.budget_ran_out);
    CHECK(strikes_in(least) == std::vector<std::string>{"lag=700"});
    CHECK(detail::shrink(runner, found, 20'000).choices == least.choices);
  }
}

}  // namespace
}  // namespace heddle::testing
