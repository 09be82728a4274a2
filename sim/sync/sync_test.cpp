#include <shared_mutex>

#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

/// The most tasks that are ever inside `section` together.
template <class Section>
int most_inside(int tasks, Section section, std::uint64_t runs = 200) {
  int most = 0;
  const auto body = [&] {
    int inside = 0;
    TaskGroup group;
    for (int task = 0; task < tasks; ++task) {
      group.spawn([&] {
        section([&] {
          most = std::max(most, ++inside);
          sleep_for(1s);
          --inside;
        });
      });
    }
    group.join();
  };
  CHECK(verdict(body, {}, "random", runs) == "passed");
  return most;
}

TEST_CASE("locks and semaphores let in as many as they should") {
  Mutex mutex;
  RecursiveMutex recursive;
  SharedMutex shared;
  Semaphore permits(3);
  const auto locked = [&](auto work) {
    const std::lock_guard lock(mutex);
    work();
  };
  const auto counted = [&](auto work) {
    permits.acquire();
    work();
    permits.release();
  };
  CHECK(most_inside(4, locked) == 1);
  CHECK(most_inside(4, [&](auto work) {
          const std::lock_guard outer(recursive);
          recursive.lock();
          recursive.unlock();
          work();
        }) == 1);
  CHECK(most_inside(4, [&](auto work) {
          const std::lock_guard lock(shared);
          work();
        }) == 1);
  CHECK(most_inside(4, [&](auto work) {
          const std::shared_lock lock(shared);
          work();
        }) == 4);
  CHECK(most_inside(5, counted) == 3);
  SECTION("also from a crowd") {
    CHECK(most_inside(400, locked, 2) == 1);
    CHECK(most_inside(400, counted, 2) == 3);
  }
}

TEST_CASE("try_lock can fail while another task holds the lock for no time") {
  CHECK(outcomes([] {
          Mutex mutex;
          const Task other = spawn([&] { const std::lock_guard lock(mutex); });
          return std::unique_lock(mutex, std::try_to_lock).owns_lock();
        }) == std::set{false, true});
}

TEST_CASE("every wait can time out, at its deadline") {
  CHECK(verdict([] {
          Mutex mutex;
          SharedMutex shared;
          ConditionVariable condition;
          Queue<int> queue(1);
          TaskGroup group;
          const auto hold = [&] {
            const std::scoped_lock lock(mutex, shared);
            sleep_for(1h);
          };
          group.spawn(hold);
          Task sleeper = spawn([] { sleep_for(1h); });
          settle();
          Mutex own;
          std::unique_lock lock(own);
          const bool any = mutex.try_lock_for(1s) || shared.try_lock_for(1s) ||
                           shared.try_lock_shared_for(1s) || Semaphore(0).try_acquire_for(1s) ||
                           Event().wait_for(1s) || queue.get_for(1s) || !queue.try_put(1) ||
                           queue.put_for(2, 1s) || queue.join_for(1s) || sleeper.join_for(1s) ||
                           group.join_for(1s) || condition.wait_for(lock, 1s, [] { return false; });
          require(!any && elapsed() == 11s, "timeouts");
        }) == "passed");
}

TEST_CASE("notify_one wakes any one waiter") {
  CHECK(outcomes(
            [] {
              Mutex mutex;
              ConditionVariable condition;
              std::string woken;
              TaskGroup group;
              for (const char* name : {"a", "b", "c"}) {
                group.spawn([&, name] {
                  std::unique_lock lock(mutex);
                  condition.wait(lock);
                  woken += name;
                });
                settle();
              }
              condition.notify_one();
              settle();
              return woken;
            },
            {.spurious_wakeups = false}) == std::set<std::string>{"a", "b", "c"});
}

TEST_CASE("a wait may end for no reason, but never to rescue a deadlock") {
  CHECK(verdict([] {
          Mutex mutex;
          ConditionVariable condition;
          std::unique_lock lock(mutex);
          require(condition.wait_for(lock, 1s) == std::cv_status::timeout, "spurious");
        }) == "spurious: does not hold");

  detail::InProcessRunner runner(
      [] {
        Mutex mutex;
        std::unique_lock lock(mutex);
        ConditionVariable().wait(lock);
      },
      {});
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    CHECK(detail::search(runner, {"random", seed, 1}).failure);
}

TEST_CASE("an event that is reset at once still releases its waiters") {
  CHECK(verdict([] {
          Event event;
          Task waiter = spawn([&] { event.wait(); });
          settle();
          event.set();
          event.reset();
          waiter.join();
          require(!event.is_set(), "reset");
        }) == "passed");
}

TEST_CASE("atomics compute like std::atomic") {
  CHECK(verdict([] {
          Atomic<signed char> small{127};
          require(++small == -128 && small-- == -128 && small == 127, "wraps");
          Atomic<unsigned> bits{6};
          require(bits.fetch_and(3) == 6 && (bits |= 8) == 10 && (bits ^= 2) == 8, "bits");
          unsigned expected = 1;
          require(!bits.compare_exchange_strong(expected, 5) && expected == 8, "differs");
          require(bits.compare_exchange_strong(expected, 5) && bits.exchange(0) == 5, "equal");
          Task waker = spawn([&] {
            bits = 1;
            bits.notify_one();
          });
          bits.wait(0);
          require(bits == 1, "waited");
        }) == "passed");
  CHECK(outcomes([] {
          int expected = 0;
          return Atomic<int>(0).compare_exchange_weak(expected, 1);
        }) == std::set{false, true});
}

TEST_CASE("a queue drains after close, and join returns once the count has touched zero") {
  CHECK(outcomes([] {
          Queue<int> queue(2);
          queue.put(1);
          Task joiner = spawn([&] { queue.join(); });
          settle();
          std::string taken = std::to_string(queue.get());
          queue.ack();
          queue.put(2);
          joiner.join();
          queue.close();
          try {
            while (true) taken += std::to_string(queue.get());
          } catch (const QueueClosed&) {
            return taken;
          }
        }) == std::set<std::string>{"12"});
  CHECK_THAT(verdict([] { Queue<int>().ack(); }), says("ack called too many times"));
}

TEST_CASE("choose covers its range, ends included") {
  CHECK(outcomes([] { return choose(-2, 2); }) == std::set{-2, -1, 0, 1, 2});
  const auto wide = outcomes([] { return choose(INT64_MIN, INT64_MAX); });
  CHECK((wide.contains(INT64_MIN) && wide.contains(INT64_MAX)));
  CHECK_THAT(verdict([] { choose(1, 0); }), says("low is above high"));
}

}  // namespace
}  // namespace heddle::testing
