#include <algorithm>
#include <heddle/catch2.hpp>
#include <set>
#include <testing/catch.hpp>

#include "threads/defects/check_then_lock.hpp"
#include "threads/defects/if_instead_of_while.hpp"
#include "threads/defects/lock_order.hpp"
#include "threads/defects/mutated_in_place.hpp"
#include "threads/defects/permit_leaked_on_error.hpp"
#include "threads/defects/permit_released_twice.hpp"
#include "threads/defects/retry_applies_twice.hpp"
#include "threads/defects/shared_condition.hpp"
#include "threads/defects/shared_slot.hpp"
#include "threads/defects/unlocked_counter.hpp"
#include "threads/patterns.hpp"

namespace heddle::model::threads {
namespace {

using namespace std::chrono_literals;

/// From `low` to `high`, inclusive, at any size.
rc::Gen<int> between(int low, int high) {
  return rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

/// One job for each of two to four threads.
template <class Job>
std::vector<Job> draw_jobs(const rc::Gen<Job>& job) {
  return draw(rc::gen::container<std::vector<Job>>(choose(2U, 4U), job));
}

template <class Job, class Work>
void in_parallel(const std::vector<Job>& jobs, Work work) {
  TaskGroup threads;
  for (const Job& job : jobs) threads.spawn([&] { work(job); });
  threads.join();
}

int sum(const std::vector<int>& numbers) {
  int total = 0;
  for (const int number : numbers) total += number;
  return total;
}

void counting(const Settings& settings) {
  Patterns patterns(settings);
  const auto jobs = draw_jobs(between(1, 4));
  in_parallel(jobs, [&](int times) { patterns.increment(times); });
  patterns.check_no_lost_update();
  REQUIRE(patterns.count() == sum(jobs));
}

void nesting(const Settings& settings) {
  Patterns patterns(settings);
  in_parallel(draw_jobs(between(1, 3)), [&](int depth) {
    for (int level = 0; level < depth; ++level) patterns.lock();
    for (int level = 0; level < depth; ++level) {
      yield();
      patterns.unlock();
    }
  });
  REQUIRE_FALSE(patterns.locked());
}

void querying(const Settings& given) {
  Settings settings = given;
  settings.pool_size = choose(1U, 2U);
  Patterns patterns(settings);
  in_parallel(draw_jobs(rc::gen::pair(between(1, 3), rc::gen::element(false, true))),
              [&](const auto& job) {
                const auto [seconds, fails] = job;
                if (fails) {
                  REQUIRE_THROWS_WITH(patterns.query(seconds * 1s, "reset"), "reset");
                } else {
                  patterns.query(seconds * 1s, {});
                }
              });
  REQUIRE(patterns.in_use() == 0);
  REQUIRE(patterns.most_in_use() == settings.pool_size);
}

void buffering(const Settings& given) {
  Settings settings = given;
  settings.buffer_size = choose(1U, 2U);
  Patterns patterns(settings);
  const auto jobs = draw_jobs(between(1, 3));
  std::vector<std::string> produced;
  Task consumers = spawn([&] {
    in_parallel(jobs, [&](int items) {
      for (; items > 0; --items) patterns.consume();
    });
  });
  in_parallel(jobs, [&](int items) {
    for (; items > 0; --items) {
      const std::string item = produced.emplace_back(fmt::format("item-{}", produced.size()));
      patterns.produce(item);
    }
  });
  consumers.join();
  REQUIRE(std::ranges::is_permutation(patterns.consumed(), produced));
}

void counting_locally(const Settings& settings) {
  Patterns patterns(settings);
  const auto jobs = draw_jobs(between(1, 5));
  in_parallel(jobs, [&](int times) {
    for (; times > 0; --times) patterns.increment_local();
  });
  REQUIRE(std::ranges::is_permutation(patterns.local_counts(), jobs));
}

void swapping(const Settings& settings) {
  Patterns patterns(settings);
  in_parallel(draw_jobs(between(1, 9)), [&](int number) {
    patterns.publish({{"credit", number}, {"debit", -number}});
    const Table seen = patterns.read();
    REQUIRE(seen.at("credit") + seen.at("debit") == 0);
  });
}

void transferring(const Settings& given) {
  Settings settings = given;
  settings.accounts = {{"0", 10}, {"1", 10}, {"2", 10}};
  Patterns patterns(settings);
  in_parallel(draw_jobs(rc::gen::tuple(between(0, 2), between(1, 2), between(1, 15))),
              [&](const auto& job) {
                const auto [from, distance, amount] = job;
                patterns.transfer(std::to_string(from), std::to_string((from + distance) % 3),
                                  amount);
              });
  patterns.check_no_lost_update();
  for (const auto& account : patterns.balances()) REQUIRE(account.second >= 0);
}

void retrying(const Settings& settings) {
  Patterns patterns(settings);
  const auto jobs = draw_jobs(between(1, 3));
  in_parallel(jobs, [&](int amount) { patterns.pay(fmt::format("order-{}", amount), amount); });
  patterns.check_paid_once();
  const std::set<int> distinct(jobs.begin(), jobs.end());
  REQUIRE(patterns.paid() == sum({distinct.begin(), distinct.end()}));
}

using Workload = void (*)(const Settings&);

/// The property that fails, or "" if none does.
template <class Defect>
std::string broken_by(Workload workload) {
  Settings settings;
  use<Defect>(settings);
  const Report report =
      check([&] { workload(settings); }, {.seed = 1, .out = "", .shrink_runs = 0});
  return report.failure ? report.failure->property : "";
}

const Options quick{.runs = 192, .seed = 1, .out = ""};
const Options once{.runs = 1, .seed = 1, .out = ""};

TEST_CASE("a locked or atomic counter keeps every update") {
  HEDDLE_CHECK([] { counting({.counter = "locked"}); }, quick);
  HEDDLE_CHECK([] { counting({.counter = "atomic"}); }, quick);
  CHECK(broken_by<UnlockedCounter>(counting) == "no_lost_update");
}

TEST_CASE("a re-entrant lock admits its holder again, and nobody else") {
  HEDDLE_CHECK([] { nesting({}); }, quick);
  CHECK(broken_by<CheckThenLock>(nesting) == "mutual_exclusion");
}

TEST_CASE("a pool keeps its size through failing queries") {
  HEDDLE_CHECK([] { querying({}); }, quick);
  CHECK(broken_by<PermitReleasedTwice>(querying) == "pool_bound");
  CHECK(broken_by<PermitLeakedOnError>(querying) == "deadlock");
}

TEST_CASE("a buffer hands over every item within its bound") {
  HEDDLE_CHECK([] { buffering({}); }, quick);
  CHECK(broken_by<IfInsteadOfWhile>(buffering) == "buffer_bound");
  CHECK(broken_by<SharedCondition>(buffering) == "deadlock");
}

TEST_CASE("thread-local counters do not see each other") {
  HEDDLE_CHECK([] { counting_locally({}); }, quick);
  CHECK(broken_by<SharedSlot>(counting_locally) == "thread_local_isolation");
}

TEST_CASE("a reader sees one whole snapshot") {
  HEDDLE_CHECK([] { swapping({}); }, quick);
  CHECK(broken_by<MutatedInPlace>(swapping) == "snapshot_consistent");
}

TEST_CASE("transfers in any direction finish, and overdraw nobody") {
  HEDDLE_CHECK([] { transferring({}); }, quick);
  CHECK(broken_by<LockOrder>(transferring) == "deadlock");
}

TEST_CASE("a retried payment is charged once") {
  HEDDLE_CHECK([] { retrying({}); }, quick);
  CHECK(broken_by<RetryAppliesTwice>(retrying) == "idempotent");
}

TEST_CASE("a whole snapshot that is out of date is refused") {
  struct Frozen final : Snapshot {
    void publish(const Table& /*table*/) override {}
  };
  CHECK(broken_by<Frozen>(swapping) == "snapshot_consistent");
}

TEST_CASE("a call that the patterns refuse changes nothing") {
  const auto body = [] {
    const Settings settings;
    Patterns patterns(settings);
    patterns.lock();
    spawn([&] { REQUIRE_THROWS_WITH(patterns.unlock(), says("not held")); }).join();
    REQUIRE(patterns.locked());

    REQUIRE_THROWS_WITH(patterns.transfer("alice", "alice", 1), says("two different accounts"));
    REQUIRE_THROWS_WITH(patterns.transfer("alice", "zoe", 1), says("no account zoe"));
    REQUIRE_FALSE(patterns.transfer("alice", "bob", 101));
    REQUIRE(patterns.balances() == settings.accounts);

    patterns.pay("order", 5);
    REQUIRE_THROWS_WITH(patterns.pay("order", 6), says("another amount"));
    REQUIRE(patterns.paid() == 5);
  };
  HEDDLE_CHECK(body, once);
}

}  // namespace
}  // namespace heddle::model::threads
