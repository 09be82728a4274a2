#include <memory>

#include "kernel/spawning.hpp"
#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

/// A process with one first task.
struct Machine {
  template <class Function>
  explicit Machine(Function boot)
      : process(detail::current_run->tasks.add_process()),
        first(spawn_task(*detail::current_run, "boot", detail::closure_of(boot), process)) {}

  void kill() const { kill_process(*detail::current_run, process); }
  void join() const { detail::current_run->step(first.self, detail::Op::join, first.ended); }

  detail::Process& process;
  detail::TaskState& first;
};

TEST_CASE("a killed process takes no more steps and runs no destructor, wherever its tasks stand") {
  for (const char* strategy : {"auto", "exhaustive"}) {
    std::set<int> progress_at_kill;
    const auto body = [&] {
      Atomic<int> progress{0};
      Semaphore empty(0);
      Event never_set;
      bool unwound = false;
      const Machine machine([&] {
        const auto owned = std::make_unique<int>();
        const OnExit cleanup([&] { unwound = true; });
        const Task at_gate = spawn([&] { empty.acquire(); });
        const Task in_queue = spawn([&] { never_set.wait_for(1h); });
        for (int round = 0; round < 3; ++round) ++progress;
        while (true) yield();
      });
      const int seen = progress;
      const int at_kill = progress;
      machine.kill();
      machine.join();
      empty.release();
      never_set.set();
      sleep_for(2h);
      require(!unwound && seen <= at_kill && progress == at_kill && empty.try_acquire(), "dead");
      progress_at_kill.insert(at_kill);
    };
    CHECK(verdict(body, {}, strategy, 2000) == "passed");
    CHECK(progress_at_kill == std::set{0, 1, 2, 3});
  }
}

TEST_CASE("a process can kill itself, and an event can kill the task that ran last") {
  for (const bool by_event : {false, true}) {
    CHECK(verdict([&] {
            bool went_on = false;
            const Machine machine([&] {
              detail::Execution& run = *detail::current_run;
              const auto kill = [&run, &own = *run.task().process] { kill_process(run, own); };
              by_event ? void(run.timeline.schedule(run.now() + 1, kill)) : kill();
              sleep_for(1s);
              went_on = true;
            });
            machine.join();
            sleep_for(2s);
            require(!went_on, "dead");
          }) == "passed");
  }
}

TEST_CASE("a lock that a killed task held stays held, but is free in the next run") {
  static Mutex global("global");
  CHECK(verdict([] {
          const Machine machine([] {
            const std::lock_guard lock(global);
            sleep_for(1h);
          });
          settle();
          machine.kill();
          global.lock();
        }) ==
        "deadlock: no task can go on; main waits for mutex global, held by boot, which was killed");
  CHECK(verdict([] { const std::lock_guard lock(global); }) == "passed");
}

TEST_CASE("a crowd still gets through a gate when those who were let through are killed") {
  CHECK(verdict(
            [] {
              Semaphore door(0);
              const auto queue_up = [&] {
                TaskGroup group;
                for (int task = 0; task < 100; ++task) group.spawn([&] { door.acquire(); });
                group.join();
              };
              const Machine victim(queue_up);
              Task survivors = spawn(queue_up);
              settle();
              door.release(100);
              victim.kill();
              survivors.join();
            },
            {}, "auto", 30) == "passed");
}

TEST_CASE("a task that is killed in a stall does not keep the others from settling") {
  CHECK(verdict(
            [] {
              const Machine machine([] {
                for (Atomic<int> work; ++work < 20;) {
                }
              });
              sleep_for(1ms);
              machine.kill();
              settle();
            },
            {.max_stall = 1'000'000'000}) == "passed");
}

}  // namespace
}  // namespace heddle::testing
