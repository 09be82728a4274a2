#include <cerrno>
#include <memory>

#include "kernel/diagnosis.hpp"
#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

void lose_an_update() {
  Atomic<int> total{0};
  auto add = [&] { total.store(total.load() + 1); };
  Task a = spawn("a", add);
  Task b = spawn("b", add);
  a.join();
  b.join();
  require(total.load() == 2, "no_lost_update", "total is {}", total.load());
}

TEST_CASE("a violated property is found, unless it is muted") {
  CHECK(verdict(lose_an_update) == "no_lost_update: total is 1");
  CHECK(verdict(lose_an_update, {.muted = {"no_lost_update"}}) == "passed");
}

TEST_CASE("recorded choices repeat a run, and changed ones diverge at the step that differs") {
  detail::InProcessRunner runner(lose_an_update, {});
  const detail::Outcome failure = detail::search(runner, {"random", 3, 100}).failure.value();
  const detail::RunResult& same = replay(runner, failure.choices, failure.tasks);
  CHECK(same.outcome.choices == failure.choices);
  CHECK(same.outcome.property == "no_lost_update");

  auto changed = failure.choices;
  changed[3].op = detail::Op::ack;
  CHECK(replay(runner, changed, failure.tasks).divergence.value().step == 4);
  CHECK(replay(runner, {}, {}).outcome.ending == detail::Ending::passed);
}

TEST_CASE("an exception that leaves a task fails the run") {
  CHECK(verdict([] { spawn("a", [] { throw std::runtime_error("boom"); }).join(); }) ==
        "exception: a threw: boom");
  CHECK(verdict([] { throw 42; }) == "exception: main threw: an exception of type int");
}

TEST_CASE("a deadlock says who waits for what, and who holds it") {
  const std::string text = verdict([] {
    Mutex left("left");
    Mutex right("right");
    const auto take = [](Mutex& first, Mutex& second) {
      const std::lock_guard outer(first);
      const std::lock_guard inner(second);
    };
    Task a = spawn("a", [&] { take(left, right); });
    Task b = spawn("b", [&] { take(right, left); });
    const Task ticker = spawn([] {
      while (true) sleep_for(1s);
    });
    a.join();
    b.join();
  });
  CHECK_THAT(text, says("deadlock: ") && says("a waits for mutex right, held by b") &&
                       says("b waits for mutex left, held by a"));
  CHECK(verdict([] { Event("go").wait(); }) ==
        "deadlock: no task can go on; main waits for event go");
}

TEST_CASE("an endless ticker does not hide a task that waits for ever") {
  const auto body = [] {
    const Task ticker = spawn([] {
      for (Ticker ticks(1s);;) ticks.wait();
    });
    Event("go").wait();
  };
  CHECK_THAT(verdict(body, {.max_steps = 5000}),
             says("deadlock: main has waited") && says("event go"));
}

TEST_CASE("the step limit is exact") {
  const auto body = [] {
    for (int turn = 0; turn < 9; ++turn) yield();
  };
  CHECK(verdict(body, {.max_steps = 10}) == "passed");
  CHECK_THAT(verdict(body, {.max_steps = 9}), says("step_limit"));
}

TEST_CASE("a task that outlives the body is a leak") {
  Task kept;
  CHECK_THAT(verdict([&] { kept = spawn("stray", [] { sleep_for(1h); }); }),
             says("task_leak") && says("stray"));
}

TEST_CASE("a failed run unwinds its tasks, youngest first") {
  std::string order;
  verdict([&] {
    const OnExit mine{[&] { order += "main "; }};
    const auto wait = [&](const char* name) {
      const OnExit own{[&] { order += name; }};
      Event().wait();
    };
    const Task a = spawn([&] { wait("a "); });
    const Task b = spawn([&] { wait("b "); });
    settle();
    require(false, "stop");
  });
  CHECK(order == "b a main ");
}

TEST_CASE("a failed run ends whatever its tasks are in the middle of") {
  const auto beside = [](auto other) {
    return verdict([&] {
      const Task task = spawn(other);
      sleep_for(1s);
      require(false, "stop");
    });
  };
  const std::string stop = "stop: does not hold";
  CHECK(stop == beside([] {
          const auto owned = std::make_unique<int>();
          const OnExit blocks{[] { Event().wait(); }};
        }));
  CHECK(stop == beside([] {
          const OnExit blocks_while_unwinding{[] { Event().wait(); }};
          Event().wait();
        }));
  CHECK(stop == beside([] {
          const OnExit spins_while_unwinding{[] {
            while (true) yield();
          }};
          Event().wait();
        }));
  CHECK(stop == beside([] {
          while (true) {
            try {
              sleep_for(1h);
            } catch (...) {
              // Swallows everything.
            }
          }
        }));
  CHECK(stop == verdict([] { const OnExit fails{[] { require(false, "stop"); }}; }));
}

TEST_CASE("a global mutex that an abandoned task held is free in the next run") {
  static Mutex global;
  CHECK_THAT(verdict([] {
               global.lock();
               Event().wait();
             }),
             says("deadlock"));
  CHECK(verdict([] { const std::lock_guard lock(global); }) == "passed");
}

TEST_CASE("std::terminate is a crash") {
  CHECK_THAT(verdict([] { const OnExit throws{[] { throw std::runtime_error("late"); }}; }),
             says("crash: main called std::terminate"));
}

TEST_CASE("misuse is named") {
  CHECK_THROWS_WITH(Mutex().lock(), says("heddle::Mutex was used outside a run"));
  CHECK(verdict([] {
          Mutex mutex("m");
          const std::lock_guard lock(mutex);
          spawn("thief", [&] { mutex.unlock(); }).join();
        }) == "misuse: thief unlocked mutex m, which main holds");
  CHECK_THAT(verdict([] {
               auto event = std::make_unique<Event>("e");
               const Task waiter = spawn([&] { event->wait(); });
               settle();
               event.reset();
             }),
             says("misuse: main destroyed event e while it was in use"));
}

TEST_CASE("errno and the exception being handled belong to each task") {
  CHECK(verdict([] {
          const auto work = [](int own) {
            try {
              throw std::runtime_error(std::to_string(own));
            } catch (...) {
              errno = own;
              yield();
              require(errno == own, "errno");
              require(detail::describe_current_exception() == std::to_string(own), "exception");
            }
          };
          Task a = spawn([&] { work(1); });
          work(2);
          a.join();
        }) == "passed");
}

TEST_CASE("a watch sees every state, but none behind a held lock") {
  const auto body = [](bool locked) {
    Mutex mutex;
    Atomic<int> value{0};
    const Watch watch(When::every_step, [&] {
      const std::lock_guard lock(mutex);
      require(value.load() == 0, "zero");
    });
    std::unique_lock lock(mutex, std::defer_lock);
    if (locked) lock.lock();
    value = 1;
    value = 0;
  };
  CHECK(verdict([&] { body(false); }) == "zero: does not hold");
  CHECK(verdict([&] { body(true); }) == "passed");
}

}  // namespace
}  // namespace heddle::testing
