#include <algorithm>
#include <array>
#include <heddle/catch2.hpp>
#include <heddle/linearizable.hpp>
#include <testing/catch.hpp>

#include "cache/checked_cache.hpp"
#include "cache/defects/check_then_call.hpp"
#include "cache/defects/double_insert.hpp"
#include "cache/defects/fill_overwrites_invalidation.hpp"
#include "cache/defects/racy_counters.hpp"
#include "cache/defects/unlocked_lookup.hpp"
#include "cache/skewed_keys.hpp"

namespace heddle::model::cache {
namespace {

using namespace std::chrono_literals;

template <class T>
std::vector<T> draw_up_to(int most, const rc::Gen<T>& item) {
  return draw(
      rc::gen::resize(most, rc::gen::container<std::vector<T>>(rc::gen::resize(100, item))));
}

enum class Action { lookup, invalidate, pause, outage };
std::ostream& operator<<(std::ostream& out, Action action) {
  return out << std::array{"lookup", "invalidate", "pause", "outage"}.at(static_cast<int>(action));
}

void act(CheckedCache& cache, Action action, const Value& key) {
  if (action == Action::invalidate) {
    cache.invalidate(key);
  } else if (action == Action::pause) {
    sleep_for(1s);
  } else if (action == Action::outage) {
    cache.outage();
    yield();
    cache.restore();
  } else {
    try {
      cache.lookup(key);
    } catch (const std::runtime_error& error) {
      require(error.what() == std::string("the service is down"), "only_outages_throw");
    }
  }
}

/// Three callers do anything under any settings, and one may be cancelled at any point.
template <class Variant>
void traffic() {
  Settings settings{.size = choose(0, 2),
                    .typed = choose(0, 1) == 1,
                    .single_flight = choose(0, 1) == 1,
                    .latency = choose(0s, 1s),
                    .calls_per_minute = choose(0, 3) == 3 ? 2U : 100U};
  if (choose(0, 1) == 1) settings.ttl = 1s;
  use<Variant>(settings);
  CheckedCache cache(settings);
  const Watch watch(When::idle, [&] { cache.check_accounting(); });

  const std::vector<Value> keys{1, "a", 1.0};
  const auto step = rc::gen::pair(
      rc::gen::weightedElement<Action>(
          {{8, Action::lookup}, {3, Action::invalidate}, {1, Action::pause}, {1, Action::outage}}),
      rc::gen::inRange<std::size_t>(0, keys.size()));
  std::vector<Task> callers;
  for (int caller = 0; caller < 3; ++caller) {
    callers.push_back(spawn([&, script = draw_up_to(8, step)] {
      for (const auto& [action, key] : script) act(cache, action, keys[key]);
    }));
  }
  if (choose(0, 1) == 1) {
    sleep_for(choose(0s, 2s));
    for (int delay = choose(0, 8); delay > 0; --delay) yield();
    callers.front().cancel();
  }
  for (Task& caller : callers) caller.join();
  settle();
}

std::string broken_by(void (*body)()) {
  const Report report = check(body, {.runs = 20'000, .seed = 1, .out = "", .shrink_runs = 0});
  return report.failure ? report.failure->property : "nothing";
}

/// An LRU cache in its plainest form. 0 stands for a miss.
struct PlainLru {
  std::size_t capacity = 0;
  std::vector<std::pair<int, std::uint64_t>> entries{};
  bool operator==(const PlainLru&) const = default;

  auto find(int key) {
    return std::ranges::find(entries, key, &std::pair<int, std::uint64_t>::first);
  }

  std::uint64_t probe(int key) {
    const auto found = find(key);
    if (found == entries.end()) return 0;
    std::rotate(found, found + 1, entries.end());
    return entries.back().second;
  }

  bool fill(int key, std::uint64_t call) {
    if (find(key) != entries.end()) return false;
    entries.emplace_back(key, call);
    if (entries.size() > capacity) entries.erase(entries.begin());
    return true;
  }
};

/// The bare store under heddle's general checker, which assumes nothing about the order of calls.
template <class Variant>
void probes_and_fills() {
  const std::size_t capacity = choose(1U, 2U);
  Variant store({.capacity = capacity});
  Linearizable<PlainLru> history({capacity});
  std::uint64_t calls = 0;
  const auto lookup = [&](int key) {
    Probe probe{};
    const auto real_probe = [&] {
      probe = store.probe(store.key_of(key), {});
      return probe.answer.call;
    };
    if (history.call("probe", real_probe, [=](PlainLru& lru) { return lru.probe(key); }) != 0)
      return;
    const std::uint64_t call = ++calls;
    history.call(
        "fill",
        [&] {
          return store.fill(*probe.flight, {key, call}, {}).stored;
        },
        [=](PlainLru& lru) { return lru.fill(key, call); });
  };
  TaskGroup callers;
  for (int caller = 0; caller < 2; ++caller) {
    callers.spawn(
        [&, keys = draw_up_to(6, rc::gen::inRange(0, 3))] { std::ranges::for_each(keys, lookup); });
  }
  callers.join();
}

TEST_CASE("the cache keeps its properties under any traffic, with and without stalls") {
  HEDDLE_CHECK(traffic<Store>, {.runs = 300, .seed = 1, .out = ""});
  HEDDLE_CHECK(traffic<Store>, {.runs = 300, .seed = 2, .out = "", .max_stall = 90s});
}

// The other defects fail in the first run of a scenario, and each report takes time to write.
TEST_CASE("generated traffic finds races in the cache") {
  CHECK(broken_by(traffic<DoubleInsert>) == "capacity");
  CHECK(broken_by(traffic<RacyCounters>) == "accounting");
  CHECK(broken_by(traffic<FillOverwritesInvalidation>) == "never_stale");
  CHECK(broken_by(traffic<CheckThenCall>) == "rate_limit");
}

TEST_CASE("the general linearizability checker passes the cache, and fails an unlocked probe") {
  HEDDLE_CHECK(probes_and_fills<Store>, {.runs = 200, .seed = 1, .out = ""});
  CHECK(broken_by(probes_and_fills<UnlockedLookup>) == "linearizable");
}

TEST_CASE("one caller of the cache gets what a plain list gives") {
  const auto body = [] {
    PlainLru plain{choose(0U, 4U)};
    CheckedCache cache({.size = plain.capacity});
    std::uint64_t calls = 0;
    for (const int key : draw_up_to(30, rc::gen::inRange(0, 6))) {
      const std::uint64_t cached = plain.probe(key);
      if (cached == 0) plain.fill(key, ++calls);
      REQUIRE(cache.lookup(key).call == (cached == 0 ? calls : cached));
    }
    REQUIRE(cache.misses() == calls);
    REQUIRE(cache.size() == plain.entries.size());
  };
  HEDDLE_CHECK(body, {.runs = 100, .seed = 1, .out = ""});
}

TEST_CASE("the cache holds 128 entries unless told otherwise") {
  const auto held = [](const Settings& settings) {
    CheckedCache cache(settings);
    for (int key = 0; key < 200; ++key) cache.lookup(key);
    return cache.size();
  };
  const auto body = [&] {
    REQUIRE(held({}) == 128);
    REQUIRE(held({.size = "unbounded"}) == 200);
  };
  HEDDLE_CHECK(body, {.runs = 1, .seed = 1, .out = ""});
}

TEST_CASE("cache keys are exact at the edges of the numbers") {
  constexpr std::int64_t beyond_double = (std::int64_t{1} << 53) + 1;
  CHECK(make_key(beyond_double, false) != make_key(0x1p53, false));
  CHECK(make_key(beyond_double - 1, false) == make_key(0x1p53, false));
  CHECK(make_key(INT64_MIN, false) == make_key(-0x1p63, false));
  CHECK(make_key(INT64_MAX, false) != make_key(0x1p63, false));
  CHECK(make_key(-0.0, true) == make_key(0.0, true));
  CHECK_THROWS_WITH(make_key(std::nan(""), false), says("cannot be a key"));
}

TEST_CASE("the cache refuses a bad size or ttl") {
  CHECK(Settings{.size = "unbounded"}.validation_error().empty());
  for (const Value& size : {Value(-1), Value(1.5), Value("big"), Value()}) {
    CHECK_THAT(Settings{.size = size}.validation_error(), says("size must be"));
  }
  CHECK_THAT(Settings{.ttl = 0s}.validation_error(), says("ttl must be"));
}

TEST_CASE("a load on the cache is even within the hot keys and within the cold") {
  SkewedKeys keys(2, 4, 80, 1);
  std::array<int, 6> picks{};
  for (int pick = 0; pick < 100'000; ++pick) ++picks.at(keys.next());
  for (std::size_t key = 0; key < picks.size(); ++key) {
    CHECK(std::abs(picks[key] - (key < 2 ? 40'000 : 5'000)) < 500);
  }
}

}  // namespace
}  // namespace heddle::model::cache
