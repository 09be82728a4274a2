#include <map>

#include "kernel/waiting.hpp"
#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

detail::Timeline::EventId after(Clock::duration delay, detail::Timeline::Action action) {
  detail::Timeline& timeline = detail::current_run->timeline;
  return timeline.schedule(timeline.now() + delay.count(), std::move(action));
}

TEST_CASE("an event needs no task, and can let one go on") {
  CHECK(outcomes([] {
          detail::Gate arrived;
          detail::Object packet("packet", nullptr);
          after(3s, [&] {
            after(4s, [&] { detail::current_run->scheduler.set_gate(arrived, true); });
          });
          detail::current_run->step(packet, detail::Op::await, arrived);
          return elapsed();
        }) == std::set<Clock::duration>{7s});
}

TEST_CASE("events of one instant come in every order, and may cancel each other") {
  const auto order = [] {
    std::string seen;
    detail::Timeline::EventId second;
    after(1s, [&] { seen += detail::current_run->timeline.cancel(second) ? "A" : "a"; });
    second = after(1s, [&] { seen += 'b'; });
    after(1s, [&] { seen += 'c'; });
    after(2s, [&] { seen += "too late"; });
    sleep_for(1s);
    return seen;
  };
  CHECK(outcomes(order) == std::set<std::string>{"Ac", "cA", "bac", "bca", "cba"});
}

TEST_CASE("events and sleepers happen at their times, whatever is cancelled meanwhile") {
  CHECK(verdict([] {
          std::map<int, Clock::duration> expected;
          std::map<int, Clock::duration> happened;
          std::vector<detail::Timeline::EventId> events;
          TaskGroup sleepers;
          for (int index = 0; index < 30; ++index) {
            const Clock::duration due = expected[index] = choose(0s, 9s);
            events.push_back(after(due, [&, index] { happened[index] = elapsed(); }));
            sleepers.spawn([due] {
              sleep_for(due);
              require(elapsed() == due, "sleeper");
            });
          }
          sleep_for(choose(0s, 9s));
          for (int index = 0; index < 30; index += choose(1, 4)) {
            const bool cancelled = detail::current_run->timeline.cancel(events[index]);
            require(cancelled != happened.contains(index), "cancel");
            if (cancelled) expected.erase(index);
          }
          sleep_for(10s);
          require(happened == expected, "events");
        }) == "passed");
}

TEST_CASE("events hide no deadlock, and cannot go on for ever") {
  CHECK_THAT(verdict([] {
               after(1s, [] {});
               Event("go").wait();
             }),
             says("deadlock: no task can go on"));
  static detail::Timeline::Action again = [] { after(1s, again); };
  CHECK_THAT(verdict([] {
               again();
               Event("go").wait();
             }),
             says("step_limit: timers fire without end; main waits for event go"));
}

}  // namespace
}  // namespace heddle::testing
