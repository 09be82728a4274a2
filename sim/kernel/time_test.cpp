#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

TEST_CASE("time jumps to each timer exactly, and ties go either way") {
  CHECK(outcomes([] {
          std::string log;
          TaskGroup group;
          for (const auto& [name, span] : {std::pair{"a", 3600s}, {"b", 3600s}, {"c", 1s}}) {
            group.spawn([&log, name = name, span = span] {
              sleep_for(span);
              require(elapsed() == span, "exact");
              log += name;
            });
          }
          group.join();
          return log;
        }) == std::set<std::string>{"cab", "cba"});
}

TEST_CASE("many timers fire in order while others are withdrawn") {
  CHECK(verdict([] {
          Event early;
          TaskGroup group;
          for (int task = 0; task < 40; ++task) {
            group.spawn([&, task] {
              const auto span = choose(1s, 100s);
              if (task % 2 == 0) early.wait_for(span);
              sleep_until(Clock::time_point(Clock::duration(detail::default_start)) + span);
              require(elapsed() == span, "exact");
            });
          }
          sleep_for(30s);
          early.set();
          group.join();
        }) == "passed");
}

TEST_CASE("a ticker keeps its rate and drops the ticks that nobody took") {
  CHECK(verdict([] {
          Ticker ticker(10s);
          const auto start = Clock::now();
          sleep_for(3s);
          require(ticker.wait() == start + 10s, "first");
          sleep_for(25s);
          require(ticker.wait() == start + 30s && elapsed() == 35s, "late");
          require(!ticker.wait_for(4s) && ticker.wait_for(1s) && elapsed() == 40s, "timeout");
        }) == "passed");
}

TEST_CASE("the longest duration means for ever, and does not overflow") {
  CHECK_THAT(verdict([] { sleep_for(std::chrono::hours::max()); }), says("main sleeps for ever"));
}

TEST_CASE("settle returns when the others are blocked, with no time passed") {
  CHECK(outcomes([] {
          Atomic<int> work{0};
          const Task worker = spawn([&] {
            for (int turn = 0; turn < 5; ++turn) ++work;
            sleep_for(1s);
            ++work;
          });
          settle();
          return std::pair(work.load(), elapsed());
        }) == std::set{std::pair(5, Clock::duration(0))});
}

TEST_CASE("spinners do not starve a sleeper") {
  Atomic<bool>* flag = nullptr;
  Mutex* mutex = nullptr;
  const auto spins = [&](auto turn) {
    return verdict(
        [&] {
          Atomic<bool> own_flag{false};
          Mutex own_mutex;
          flag = &own_flag;
          mutex = &own_mutex;
          TaskGroup spinners;
          for (int copy = 0; copy < 2; ++copy) {
            spinners.spawn([&] {
              while (!flag->load()) turn();
            });
          }
          sleep_for(1h);
          own_flag = true;
          spinners.join();
          require(elapsed() == 1h, "exact");
        },
        {}, "auto", 20);
  };
  CHECK(spins([] {}) == "passed");
  CHECK(spins([] { yield(); }) == "passed");
  CHECK(spins([] { sleep_for(0s); }) == "passed");
  CHECK(spins([] { Clock::now(); }) == "passed");
  CHECK(spins([&] { const std::lock_guard lock(*mutex); }) == "passed");
}

TEST_CASE("a loop that waits for the clock ends soon after its time") {
  CHECK(verdict([] {
          for (const auto end = Clock::now() + 1h; Clock::now() < end;) yield();
          require(elapsed() >= 1h && elapsed() < 70min, "soon");
        }) == "passed");
}

TEST_CASE("work under a lock is no spin, so it takes no time") {
  const auto body = [] {
    const Task timer = spawn([] { sleep_for(1s); });
    Mutex mutex;
    for (int turn = 0; turn < 50'000; ++turn) const std::lock_guard lock(mutex);
    require(elapsed() == 0s, "exact");
  };
  CHECK(verdict(body, {}, "random", 1) == "passed");
}

}  // namespace
}  // namespace heddle::testing
