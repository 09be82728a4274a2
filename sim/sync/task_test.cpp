#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

/// What becomes of a task that is cancelled before or during `wait`.
template <class Wait>
std::set<std::string> cancelled_in(Wait wait) {
  return outcomes([&] {
    std::string fate = "returned";
    Task task = spawn([&] {
      try {
        wait();
      } catch (const Cancelled&) {
        fate = "cancelled";
        throw;
      }
    });
    task.cancel();
    task.join();
    return fate;
  });
}

const std::set<std::string> cancelled{"cancelled"};
const std::set<std::string> returned{"returned"};

TEST_CASE("every kind of wait is a cancellation point") {
  CHECK(cancelled_in([] { sleep_for(1h); }) == cancelled);
  CHECK(cancelled_in([] { Event().wait(); }) == cancelled);
  CHECK(cancelled_in([] { Semaphore(0).acquire(); }) == cancelled);
  CHECK(cancelled_in([] { Queue<int>().get(); }) == cancelled);
  CHECK(cancelled_in([] { Ticker(1s).wait(); }) == cancelled);
  CHECK(cancelled_in([] { spawn([] { sleep_for(1h); }).join(); }) == cancelled);
  CHECK(cancelled_in([] {
          TaskGroup group;
          group.spawn([] { sleep_for(1h); });
          group.join();
        }) == cancelled);
  CHECK(cancelled_in([] {
          Mutex mutex;
          std::unique_lock lock(mutex);
          ConditionVariable().wait(lock, [] { return false; });
        }) == cancelled);
}

TEST_CASE("locks, atomics, destructors and shields are not") {
  CHECK(cancelled_in([] {
          Mutex mutex;
          const std::lock_guard lock(mutex);
        }) == returned);
  CHECK(cancelled_in([] { ++Atomic<int>(); }) == returned);
  CHECK(cancelled_in([] { const Task inner = spawn([] { sleep_for(1h); }); }) == returned);
  CHECK(cancelled_in([] {
          const Shield shield;
          sleep_for(1h);
        }) == returned);
  CHECK(cancelled_in([] {
          {
            const Shield shield;
            sleep_for(1h);
          }
          cancellation_point();
        }) == cancelled);
}

TEST_CASE("cleanup may block, and a second request does not disturb it") {
  CHECK(outcomes([] {
          Task task = spawn([] {
            const OnExit cleanup{[] { sleep_for(5s); }};
            Event().wait();
          });
          task.cancel();
          sleep_for(1s);
          task.cancel();
          task.join();
          return elapsed();
        }) == std::set<Clock::duration>{5s});
}

TEST_CASE("a failure in a group cancels the siblings, and every error is kept") {
  CHECK(outcomes([] {
          std::string log;
          TaskGroup group;
          group.spawn([] { throw std::runtime_error("first"); });
          group.spawn([&] {
            try {
              sleep_for(1h);
            } catch (const Cancelled&) {
              sleep_for(1s);
              log += "cleaned up, ";
              throw std::runtime_error("second");
            }
          });
          try {
            group.join();
          } catch (const std::runtime_error& error) {
            log += fmt::format("{} of {}", error.what(), group.errors().size());
          }
          return log;
        }) == std::set<std::string>{"cleaned up, first of 2"});
}

TEST_CASE("an error in a group that nobody joins is not lost") {
  CHECK_THAT(verdict([] {
               TaskGroup group;
               group.spawn([] { throw std::runtime_error("unseen"); });
             }),
             says("exception") && says("unseen"));
}

TEST_CASE("each task has its own local value, destroyed under the scheduler") {
  struct Counter {
    int count = 0;
    Atomic<int>* total = nullptr;
    ~Counter() {
      if (total != nullptr) *total += count;
    }
  };
  CHECK(outcomes([] {
          Atomic<int> total;
          const TaskLocal<Counter> local;
          TaskGroup group;
          for (int task = 0; task < 3; ++task) {
            group.spawn([&] {
              for (local->total = &total; local->count < 5; ++local->count) yield();
            });
          }
          group.join();
          return total.load();
        }) == std::set{15});
}

TEST_CASE("a task-local does not inherit the value of one that lived at its address") {
  CHECK(verdict([] {
          for (int round = 0; round < 2; ++round) {
            const TaskLocal<int> local(7);
            require((*local)++ == 7, "fresh");
          }
        }) == "passed");
}

}  // namespace
}  // namespace heddle::testing
