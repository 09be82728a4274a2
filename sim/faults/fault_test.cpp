#include <heddle/fault.hpp>
#include <heddle/link.hpp>
#include <heddle/node.hpp>

#include "search/explore_for_test.hpp"
#include "shrink/shrinker.hpp"

namespace heddle::testing {
namespace {

using Texts = std::set<std::string>;

detail::Rules with(std::vector<Fault> faults) { return {.faults = std::move(faults)}; }

std::string two_messages() {
  Link<char> link;
  link.send('a');
  link.send('b');
  link.close();
  std::string got;
  while (const auto letter = link.receive()) got += *letter;
  return got;
}

TEST_CASE("a link does just what its faults allow") {
  CHECK(outcomes(two_messages) == Texts{"ab"});
  CHECK(outcomes(two_messages, with({{"drop", 0.5}})) == Texts{"", "a", "b", "ab"});
  CHECK(outcomes(two_messages, with({{"duplicate", 0.5}})) == Texts{"ab", "aab", "abb", "aabb"});
  CHECK(outcomes(two_messages, with({{"reorder"}})) == Texts{"ab", "ba"});
  const auto arrival = [] { return two_messages(), elapsed(); };
  const auto times = outcomes(arrival, with({{"delay", 0.5, 20min}}));
  CHECK((*times.begin() == 0s && *times.rbegin() == 20min));
}

TEST_CASE("each run enables its own subset of the faults") {
  const auto struck = [] {
    std::string names;
    for (const char* name : {"a", "b", "c"}) names += fault(name) ? name : "";
    return names;
  };
  CHECK(outcomes(struck, with({{"a", 1}, {"b", 1}})) == Texts{"", "a", "b", "ab"});
  CHECK(outcomes(struck, with({{"c", 0}, {"*", 1}})) == Texts{"", "a", "b", "ab"});
}

TEST_CASE("faults stop when told, in time, by count, and before the step limit") {
  const auto strikes = [] {
    int count = 0;
    for (int second = 0; second < 9; ++second, sleep_for(1s)) {
      if (second == 6) stop_faults();
      count += fault("f") ? 1 : 0;
    }
    return count;
  };
  CHECK(outcomes(strikes, with({{"f", 1}})) == std::set{0, 6});
  CHECK(outcomes(strikes, with({{.name = "f", .chance = 1, .until = 3s}})) == std::set{0, 3});
  CHECK(outcomes(strikes, with({{.name = "f", .chance = 1, .at_most = 2}})) == std::set{0, 2});
  const auto retry = [] {
    while (fault("f")) sleep_for(1s);
  };
  CHECK(verdict(retry, {.max_steps = 100, .faults = {{"f", 1}}}) == "passed");
}

TEST_CASE("cancel strikes at and during any cancellation point, and nowhere else") {
  const auto progress = [] {
    std::string done;
    Event go;
    Task task = spawn([&] {
      sleep_for(1s);
      done += 'a';
      {
        const Shield shield;
        sleep_for(1s);
      }
      done += 'b';
      go.wait();
      done += 'c';
    });
    sleep_for(1h);
    for (int step = 0; step < 3; ++step) yield();
    go.set();
    task.join();
    return done;
  };
  CHECK(outcomes(progress, with({{"cancel", 0.5}})) == Texts{"", "ab", "abc"});
  CHECK(outcomes(progress, with({{"*", 1}})) == Texts{"abc"});
}

TEST_CASE("settle and idle watches wait for a stalled task") {
  const auto body = [] {
    Atomic<int> done{0};
    const Task task = spawn([&] { done.store(1); });
    const Watch watch(When::idle, [&] { require(done.load() == 1, "idle"); });
    settle();
    require(done.load() == 1, "settled");
    return elapsed();
  };
  CHECK(outcomes(body, {.max_stall = 1'000'000'000}).size() > 10);
}

TEST_CASE("a very long run gives the same digest whether or not it keeps its choices") {
  detail::InProcessRunner runner(
      [] {
        Atomic<int> count{0};
        for (int step = 0; step < 2'000'010; ++step) count.store(step);
        require(choose(0, 1) == 0, "late");
      },
      {.max_steps = 3'000'000});
  const detail::SearchResult found = detail::search(runner, {"random", 1, 20});
  REQUIRE(found.failure);
  CHECK(found.failure->choices.size() == found.failure->steps + 1);
  detail::Outcome halved = *found.failure;
  halved.forgotten.add(std::span(halved.choices).first(1000));
  halved.choices.erase(halved.choices.begin(), halved.choices.begin() + 1000);
  CHECK(halved.digest() == found.failure->digest());
}

TEST_CASE("a skewed clock is ahead or behind by up to its limit") {
  const auto skews =
      outcomes([] { return SkewedClock().now() - Clock::now(); }, with({{"clock_skew", 1, 5min}}));
  CHECK((*skews.begin() == -5min && *skews.rbegin() == 5min && skews.contains(0s)));
}

TEST_CASE("a crash keeps synced writes, loses later ones newest first, and silences cleanup") {
  const auto survivors = [] {
    Store<char, int> store;
    Link<int> link;
    int boots = 0;
    Node node("node", [&] {
      if (++boots > 1) return;
      const OnExit last_words{[&] {
        store.write('z', 0);
        store.sync();
        link.send(0);
      }};
      const Task child = spawn([] { sleep_for(1h); });
      store.write('a', 0);
      store.sync();
      store.write('b', 0);
      store.erase('a');
      sleep_for(1h);
    });
    settle();
    node.restart();
    node.join();
    std::string keys = boots == 2 && elapsed() == 0s && !link.try_receive() ? "" : "wrong";
    for (const auto& entry : store.read_all()) keys += entry.first;
    return keys;
  };
  CHECK(outcomes(survivors) == Texts{"a", "ab", "b"});
}

template <class Value>
Value after_crash(Value synced, Value unsynced) {
  Store<int, Value> store;
  int boots = 0;
  Node node("node", [&] {
    if (++boots > 1) return;
    store.write(0, synced);
    store.sync();
    store.write(0, unsynced);
  });
  settle();
  node.restart();
  return store.read(0).value_or(Value());
}

TEST_CASE("a store tears its last write only if that fault is named") {
  const auto text = [] { return after_crash<std::string>("old", "new"); };
  const auto numbers = [] {
    const auto pair = after_crash<std::array<std::int64_t, 2>>({1, 2}, {3, 4});
    return std::to_string(pair[0]) + std::to_string(pair[1]);
  };
  const auto number = [] { return std::to_string(after_crash<std::int64_t>(-1, 0)); };
  const detail::Rules tearing = with({{"store.torn_write"}});
  CHECK(outcomes(text, tearing) == Texts{"n", "ne", "new", "old"});
  CHECK(outcomes(numbers, tearing) == Texts{"12", "32", "34"});
  CHECK(outcomes(number, tearing) == Texts{"-1", "0"});
  CHECK(outcomes(text, with({{"*"}, {"restart", 0}})) == Texts{"new", "old"});
}

TEST_CASE("a store's call fails without effect, and only if the store's own fault is named") {
  const auto calls = [] {
    Store<int, int> store;
    std::string done;
    try {
      store.write(0, 1);
      done += "wrote, ";
      store.sync();
      done += "synced";
    } catch (const std::system_error& error) {
      done += error.code() == std::errc::no_space_on_device ? "full" : "error";
    }
    return done + (store.read(0) ? ", there" : "");
  };
  CHECK(outcomes(calls, with({{"store.disk_full"}})) == Texts{"full", "wrote, synced, there"});
  CHECK(outcomes(calls, with({{"store.io_error"}})) ==
        Texts{"error", "wrote, error, there", "wrote, synced, there"});
  CHECK(outcomes(calls, with({{"*"}, {"io_error"}, {"disk_full"}})) ==
        Texts{"wrote, synced, there"});
}

TEST_CASE("faults whose tags collide are kept apart, and one known only by its tag is found") {
  const std::uint8_t tag = detail::FaultId::named("needed").tag();
  std::string twin = "twin";
  while (detail::FaultId::named(twin).tag() != tag) twin += '+';
  bool asks_twin = true;
  detail::InProcessRunner runner(
      [&] {
        if (asks_twin) fault(twin);
        require(!fault("needed"), "struck");
      },
      with({{twin, 0.01}, {"needed", 1}}));
  const detail::Outcome failure = detail::search(runner, {"random", 1, 100}).failure.value();
  detail::Plan plan(failure.choices, failure.tasks);
  REQUIRE(plan.picks.front().value == 0);
  asks_twin = false;
  CHECK(runner.run({detail::GuidedRun{&plan}}).outcome.failed());
  plan.picks = {plan.picks.back()};
  plan.picks[0].fault = detail::FaultId::with_only_tag(tag);
  CHECK(runner.run({detail::GuidedRun{&plan}}).outcome.failed());
}

TEST_CASE("a failure shrinks to the one fault that it needs") {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    detail::InProcessRunner runner(
        [] {
          Store<int, int> store;
          Link<int> noise;
          int acked = 0;
          Node node("node", [&] {
            require(store.read(0).value_or(0) >= acked, "durable");
            while (acked < 5) {
              noise.send(acked);
              store.write(0, acked + 1);
              ++acked;
              store.sync();
            }
          });
          node.join();
        },
        with({{"*", 0.3}}));
    const auto found = detail::search(runner, {"auto", seed, 500}).failure;
    REQUIRE(found);
    const detail::Outcome least = detail::shrink(runner, *found, 2000);
    CHECK(std::ranges::count_if(least.choices, [](const detail::Choice& choice) {
            return choice.kind == detail::ChoiceKind::fault && choice.value != 0;
          }) == 1);
  }
}

}  // namespace
}  // namespace heddle::testing
