#include <deque>
#include <heddle/heddle.hpp>

#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

TEST_CASE("a sound queue passes every check, with overlapping calls and equal items") {
  CHECK(verdict(
            [] {
              Queue<int> queue(2);
              History history;
              history.check_fifo().check_bound(2).check_exactly_once().check_join_after_acks();
              TaskGroup group;
              for (int task = 0; task < 3; ++task) {
                group.spawn([&] {
                  for (int turn = 0; turn < 3; ++turn) {
                    const int item = choose(0, 2);
                    history.put(item, [&] {
                      queue.put(item);
                      yield();
                    });
                  }
                  history.join([&] { queue.join(); });
                });
                group.spawn([&] {
                  while (history.get([&] {
                    auto item = queue.get_for(1s);
                    yield();
                    return item;
                  })) {
                    history.ack([&] { queue.ack(); });
                  }
                });
              }
              group.join();
              history.finish();
            },
            {}, "auto", 2000) == "passed");
}

TEST_CASE("each check fails on a history that breaks it") {
  const auto judged = [](auto calls) {
    return verdict([&] {
      History history;
      history.check_exactly_once().check_fifo().check_bound(2).check_join_after_acks();
      history.put(1, [] {});
      history.put(2, [] {});
      calls(history);
    });
  };
  CHECK(judged([](History& h) { h.get([] { return 2; }); }) ==
        "fifo: 1 was put before 2, but 2 was taken first");
  CHECK(judged([](History& h) { h.put(3, [] {}); }) ==
        "capacity: expected at most 2 items inside, but there are 3");
  CHECK(judged([](History& h) { h.put(3, [] { return false; }); }) == "passed");
  CHECK_THAT(judged([](History& h) {
               h.get([] { return 1; });
               h.get([] { return 1; });
             }),
             says("exactly_once: 1 came out"));
  CHECK_THAT(judged([](History& h) { h.finish(std::vector{2}); }),
             says("exactly_once: 1 was put, but"));
  CHECK_THAT(judged([](History& h) {
               h.ack([] {});
               h.join([] {});
             }),
             says("join_after_acks"));
}

TEST_CASE("the FIFO checker agrees with a comparison of all pairs") {
  struct Span {
    int began = 0;
    int returned = 0;
  };
  int violations = 0;
  int clean = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    bool pairs_object = false;
    // The same run twice: once to its end for the pairs, once with the checker able to stop it.
    const auto fails = [&](const detail::Rules& rules) {
      detail::InProcessRunner runner(
          [&] {
            std::deque<std::size_t> bag;
            Semaphore items(0);
            std::array<Span, 4> puts;
            std::array<Span, 4> gets;
            int clock = 0;
            History history;
            history.check_fifo();
            TaskGroup group;
            for (std::size_t first : {0U, 2U}) {
              group.spawn([&, first] {
                for (const std::size_t item : {first, first + 1}) {
                  puts[item].began = ++clock;
                  history.put(item, [&] {
                    bag.push_back(item);
                    items.release();
                  });
                  puts[item].returned = ++clock;
                }
              });
              group.spawn([&] {
                for (int turn = 0; turn < 2; ++turn) {
                  const int began = ++clock;
                  const std::size_t item = history.get([&] {
                    items.acquire();
                    if (choose(0, 1) == 1) std::swap(bag.front(), bag.back());
                    const std::size_t taken = bag.front();
                    bag.pop_front();
                    yield();
                    return taken;
                  });
                  gets[item] = {began, ++clock};
                }
              });
            }
            group.join();
            for (std::size_t early = 0; early < 4; ++early) {
              for (std::size_t late = 0; late < 4; ++late) {
                pairs_object |= puts[early].returned < puts[late].began &&
                                gets[late].returned < gets[early].began;
              }
            }
          },
          rules);
      return detail::search(runner, {"random", seed, 1}).failure.has_value();
    };
    REQUIRE(!fails({.muted = {"fifo"}}));
    CHECK(fails({}) == pairs_object);
    ++(pairs_object ? violations : clean);
  }
  CHECK(std::min(violations, clean) > 20);
}

TEST_CASE("the deadline checker knows the boundary to the nanosecond") {
  const auto judged = [](Clock::duration silent, const std::vector<std::string>& expired) {
    return verdict([&] {
      DeadlineChecker checker(1h);
      checker.seen("m", Clock::now());
      checker.seen("m", Clock::now() - 1min);
      checker.swept(Clock::now() + silent, expired);
    });
  };
  CHECK(judged(1h, {}) == "passed");
  CHECK(judged(1h + 1ns, {"m"}) == "passed");
  CHECK_THAT(judged(1h, {"m"}), says("expected alive, but it is expired"));
  CHECK_THAT(judged(1h + 1ns, {}), says("expected expired, but it is alive"));
}

}  // namespace
}  // namespace heddle::testing
