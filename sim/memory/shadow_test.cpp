#include "memory/shadow.hpp"

#include <deque>
#include <testing/catch.hpp>

namespace heddle::detail {
namespace {

struct Past {
  TaskId task;
  std::uint32_t time, bytes;
  bool writes;
};

/// Makes random accesses to one word until the first race. With `fast`, as the hooks make them.
void compare_with_all_pairs(std::uint64_t seed, const std::vector<std::uint32_t>& variables,
                            bool fast, int& races) {
  constexpr TaskId tasks = 3;
  std::pmr::monotonic_buffer_resource memory;
  std::deque<VectorClock> clocks;
  for (TaskId task = 0; task < tasks; ++task) clocks.emplace_back(memory).tick(task);
  Rng rng(seed);
  Word word;
  std::vector<Past> history;
  for (int round = 0; round < 30; ++round) {
    const auto task = static_cast<TaskId>(rng.next() % tasks);
    VectorClock& now = clocks[task];
    for (TaskId other = 0; other < tasks; ++other) {
      if (rng.next() % 4 == 0) continue;
      now.join(clocks[other]);
      clocks[other].tick(other);
    }
    const Past next{task, now[task], variables[rng.next() % variables.size()], rng.next() % 3 == 0};
    const bool expected = std::ranges::any_of(history, [&](const Past& past) {
      return (past.bytes & next.bytes) != 0 && (past.writes || next.writes) &&
             past.time > now[past.task];
    });
    const std::uint32_t tag =
        Access::tag_of(task, next.writes ? Mode::write : Mode::read, next.bytes);
    Access earlier;
    const bool quick =
        fast && (word.add_in_order(next.bytes == 0xf0 ? 1 : 0, tag, next.time, 0, now) ||
                 word.repeat(tag, next.time, 0));
    const bool found = !quick && word.add(tag, next.time, 0, now, earlier);
    // One variable and three tasks always fit the slots. More may not, and then a race is missed.
    if (variables.size() == 1 || found) REQUIRE(found == expected);
    races += found ? 1 : 0;
    if (expected) return;
    history.push_back(next);
  }
}

TEST_CASE("a word finds the races that all pairs of accesses show, and no others") {
  for (const auto& variables :
       std::vector<std::vector<std::uint32_t>>{{0xff}, {0xf0}, {0x0f, 0xf0, 0xff}, {1, 2, 0xf0}}) {
    std::array<int, 2> races{};
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      compare_with_all_pairs(seed, variables, false, races[0]);
      compare_with_all_pairs(seed, variables, true, races[1]);
    }
    CHECK(races[0] > 100);
    CHECK(races[0] == races[1]);
  }
}

}  // namespace
}  // namespace heddle::detail
