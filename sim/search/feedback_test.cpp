#include <heddle/fault.hpp>
#include <heddle/feedback.hpp>

#include "search/explore_for_test.hpp"
#include "search/portfolio.hpp"

namespace heddle::testing {
namespace {

using detail::Learning;

/// Whether `auto` finds a failure that it misses without learning.
bool needs_learning(const detail::Body& body) {
  const auto finds = [&](Learning learning) {
    detail::InProcessRunner runner(body, {.faults = {{"*"}}});
    return detail::search(runner, {.seed = 1, .runs = 4096, .learning = learning})
        .failure.has_value();
  };
  return finds(Learning::by_epoch) && !finds(Learning::none);
}

/// Fails if seven digits in a row are right. `tell` gets how many are so far.
detail::Body combination_lock(const std::function<void(int)>& tell) {
  return [=] {
    int right = 0;
    for (const int digit : {3, 1, 4, 1, 5, 2, 6}) {
      if (choose(0, 6) != digit) return;
      tell(++right);
    }
    require(false, "locked");
  };
}

TEST_CASE("a search goes on from the states, situations and values that it has reached") {
  CHECK(needs_learning(combination_lock([](int right) { mark_state("right", right); })));
  CHECK(
      needs_learning(combination_lock([](int right) { sometimes(true, std::to_string(right)); })));
  CHECK(needs_learning(combination_lock([](int right) { Atomic<int>().store(right); })));
  CHECK(!needs_learning(combination_lock([](int) {})));
}

TEST_CASE("a search pushes a number up by changing values that were chosen long before") {
  CHECK(needs_learning([] {
    int right = 0;
    for (int place = 0; place < 12; ++place) right += choose(0, 4) == place % 5 ? 1 : 0;
    maximize("right", right);
    require(right < 12, "unguessed");
  }));
}

TEST_CASE("a search changes which faults strike") {
  CHECK(needs_learning([] {
    int right = 0;
    for (int place = 0; place < 24; ++place) right += fault("lost") == (place % 3 == 0) ? 1 : 0;
    maximize("right", right);
    require(right < 24, "survived");
  }));
}

TEST_CASE("a search finds a schedule that has to be right at every turn") {
  CHECK(needs_learning([] {
    Atomic<int> turn;
    TaskGroup group;
    for (int player = 0; player < 3; ++player) {
      group.spawn([&, player] {
        for (int own = player; own < 15; own += 3) {
          if (int expected = own; !turn.compare_exchange_strong(expected, own + 1)) return;
        }
      });
    }
    group.join();
    require(turn < 15, "out_of_turn");
  }));
}

void mixed_work() {
  Atomic<int> value;
  Mutex mutex;
  TaskGroup group;
  for (int task = choose(2, 4); task > 0; --task) {
    group.spawn([&] {
      value += choose(0, 9);
      const std::lock_guard lock(mutex);
      value = fault("lost") ? 0 : value + 1;
    });
  }
  group.join();
}

TEST_CASE("a variation repeats its run up to the first change") {
  detail::InProcessRunner runner(mixed_work, {.max_stall = 1000, .faults = {{"*"}}});
  const auto profile = std::make_shared<detail::Profile>(
      *runner.run({detail::SampledRun{detail::SamplerKind::pilot}}).profile);
  detail::Rng rng(1);
  int changed = 0;
  for (const auto sampler : {detail::SamplerKind::random, detail::SamplerKind::pct,
                             detail::SamplerKind::surw, detail::SamplerKind::hold_back}) {
    detail::Recipe recipe{{sampler, rng.next(), profile->steps}, profile};
    detail::Outcome parent = runner.run({recipe.request()}).outcome;
    for (int generation = 0; generation < 100; ++generation) {
      const auto position = static_cast<std::uint32_t>(rng.up_to(parent.choices.size()));
      recipe = detail::KeptRun(recipe, parent).vary(position, rng);
      const detail::Outcome child = runner.run({recipe.request()}).outcome;
      const auto shared = std::ranges::mismatch(parent.choices, child.choices).in1;
      REQUIRE(shared - parent.choices.begin() + 1 >= recipe.first_new);
      changed += child.choices != parent.choices ? 1 : 0;
      parent = child;
    }
  }
  CHECK(changed > 200);
}

TEST_CASE("an epoch depends only on the seed and its number") {
  detail::InProcessRunner runner(mixed_work, {.faults = {{"*"}}});
  const std::uint64_t first = detail::Epoch::numbered(5).first_batch * detail::batch_size;
  for (const char* strategy : {"auto", "feedback"}) {
    detail::Portfolio whole(strategy, 5);
    detail::Portfolio part(strategy, 5);
    for (std::uint64_t run = 0; run < first; ++run) whole.run(runner, run);
    for (std::uint64_t run = first; run < first + 3 * detail::batch_size; ++run) {
      const auto choices = whole.run(runner, run).choices;
      REQUIRE(part.run(runner, run).choices == choices);
    }
  }
}

TEST_CASE("epochs follow one another without a gap") {
  std::uint64_t batch = 0;
  for (std::uint64_t number = 0; number < 20; ++number) {
    const detail::Epoch epoch = detail::Epoch::numbered(number);
    REQUIRE(epoch.first_batch == batch);
    for (; batch < epoch.first_batch + epoch.length; ++batch)
      REQUIRE(detail::Epoch::of_batch(batch).number == number);
  }
}

TEST_CASE("holding tasks back finds a bug for which all of them must be late") {
  const auto body = [] {
    Atomic<int> first;
    Atomic<int> second;
    TaskGroup group;
    for (int task = 0; task < 100; ++task) {
      group.spawn("writer", [&] {
        first = 1;
        second = 1;
      });
    }
    group.spawn("reader", [&] {
      for (int turn = 0; turn < 4; ++turn) yield();
      require(first == 0 || second == 1, "ordered");
    });
    group.join();
  };
  CHECK(verdict(body, {}, "hold_back", 64).starts_with("ordered"));
  CHECK(verdict(body, {}, "random", 64) == "passed");
}

}  // namespace
}  // namespace heddle::testing
