#include <heddle/heddle.hpp>

#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

template <class Add>
Report check_counter(Add add) {
  return check(
      [&] {
        Atomic<int> counter;
        Linearizable<int>().run_commands(
            rc::gen::inRange(0, 10), [&](int amount) { return add(counter, amount); },
            [](int& model, int amount) { return std::exchange(model, model + amount); });
      },
      {.runs = 300, .seed = 1, .out = ""});
}

TEST_CASE("an atomic counter is linearizable, and a careless one is not") {
  CHECK(check_counter([](Atomic<int>& counter, int amount) {
          const int before = counter.fetch_add(amount);
          yield();
          return before;
        }).passed());
  const Report careless = check_counter([](Atomic<int>& counter, int amount) {
    const int before = counter;
    counter = before + amount;
    return before;
  });
  CHECK_THAT(careless.text,
             says("returned 0, which no order of the calls explains; one order gives 1"));
  CHECK(careless.failure.value().preemptions == 1);
}

TEST_CASE("a stale read is not linearizable, but a call that threw may have taken effect") {
  const auto judged = [](bool throws, int read) {
    return verdict([&] {
      Linearizable<int> history;
      try {
        history.call(
            "write",
            [&] {
              if (throws) throw 0;
            },
            [](int& model) { model = 1; });
      } catch (int) {
        // Nobody knows whether it landed.
      }
      history.call(
          "read", [&] { return read; }, [](int& model) { return model; });
    });
  };
  CHECK(judged(false, 1) == "passed");
  CHECK_THAT(judged(false, 0), says("read returned 0"));
  CHECK((judged(true, 0) == "passed" && judged(true, 1) == "passed"));
}

TEST_CASE("always sees a state that lasts one step") {
  CHECK_THAT(verdict([] {
               Atomic<int> value;
               const Watch watch = always("small", [&] { return value < 2; });
               value = 2;
               value = 0;
             }),
             says("small: "));
}

TEST_CASE("eventually counts what happens at its deadline, and nothing later") {
  const auto judged = [](Clock::duration delay) {
    return verdict([&] {
      Atomic<bool> done;
      const Task worker = spawn([&] {
        sleep_for(delay);
        done = true;
        done = false;
      });
      eventually("finishes", 5s, [&] { return done.load(); });
      require(elapsed() == delay, "promptly");
    });
  };
  CHECK((judged(1s) == "passed" && judged(5s) == "passed"));
  CHECK(judged(5s + 1ns) == "finishes: it did not come true within 5s");
}

TEST_CASE("cleanup must happen once") {
  const auto judged = [](int times) {
    return verdict([&] {
      CleanupChecker checker;
      TaskGroup group;
      group.spawn([&] {
        checker.began("work");
        const OnExit cleanup{[&] {
          for (int turn = 0; turn < times; ++turn) checker.cleaned_up("work");
        }};
        sleep_for(1h);
      });
      group.cancel();
      group.join();
      checker.finish();
    });
  };
  CHECK(judged(1) == "passed");
  CHECK(judged(0) == "cancellation_cleanup: work was not cleaned up");
  CHECK_THAT(judged(2), says("more often than it began"));
}

}  // namespace
}  // namespace heddle::testing
