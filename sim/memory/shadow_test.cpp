#include "memory/shadow.hpp"

#include <deque>
#include <memory>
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

std::vector<std::uint64_t> items_of(const Word& word) {
  const PackedWord packed = word.pack();
  return {packed.items.begin(), packed.items.begin() + static_cast<std::ptrdiff_t>(packed.size)};
}

TEST_CASE("a shadow loses nothing by freezing words, or by repeating what it did to others") {
  constexpr std::uintptr_t base = (1 << 20) - 4096;
  constexpr std::uintptr_t words = 8000;
  constexpr std::array<std::uint32_t, 4> variables{0xff, 0x0f, 0xf0, 0x02};
  std::pmr::monotonic_buffer_resource memory;
  std::vector<Word> room(3000);
  const auto shadow = std::make_unique<Shadow>(memory, std::as_writable_bytes(std::span(room)));
  std::vector<Word> model(words);
  VectorClock now(memory);
  Rng rng(1);
  std::array<int, 2> races{};
  int calls = 0;
  int accesses = 0;
  for (std::uint32_t round = 0; round < 12'000; ++round) {
    const auto slot = static_cast<ClockSlot>(rng.next() % 3);
    const std::uint32_t time = round % 5 == 0 ? now.tick(slot) : now[slot] + 1;
    const AccessKey key{round % 7,
                        Access::tag_of(slot, static_cast<Mode>(rng.next() % 4),
                                       variables[rng.next() % variables.size()]),
                        std::uint64_t{time} << 32 | now.version()};
    const auto add = [&](Word& word, int& count) {
      Access earlier;
      const bool racing = word.add(key.tag, time, key.pc, now, earlier);
      count += racing ? 1 : 0;
      return !racing;
    };
    const auto apply = [&](Word& word) { return ++calls, add(word, races[1]); };
    const std::uintptr_t first = rng.next() % words;
    const std::uintptr_t end = std::min(words, first + rng.next() % (round % 50 == 0  ? 1200
                                                                     : round % 3 == 0 ? 100
                                                                                      : 2));
    for (std::uintptr_t index = first; index < end; ++index)
      round % 50 == 0 ? void(model[index] = {}) : void(add(model[index], races[0]));
    accesses += round % 50 == 0 ? 0 : static_cast<int>(end - first);
    if (round % 50 == 0) {
      shadow->forget(base + 8 * first, base + 8 * end, {99, 1},
                     [](std::uintptr_t, Word&) { return true; });
    } else if (round % 10 == 1) {
      shadow->change_all(base + 8 * first, base + 8 * end, key,
                         [&](std::uintptr_t, Word& word) { return apply(word); });
    } else {
      for (std::uintptr_t index = first; index < end; ++index)
        shadow->change(base + 8 * index, key, apply);
    }
  }
  CHECK(races[0] > 30);
  CHECK(races[0] == races[1]);
  CHECK(calls < accesses * 9 / 10);
  for (std::uintptr_t index = 0; index < words; ++index)
    REQUIRE(items_of(shadow->word_at(base + 8 * index)) == items_of(model[index]));
}

}  // namespace
}  // namespace heddle::detail
