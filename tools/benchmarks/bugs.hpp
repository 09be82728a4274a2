// Bugs of known shape, for comparing strategies. Each has `tasks` tasks beside the body.
#pragma once

#include <array>
#include <heddle/atomic.hpp>
#include <heddle/mutex.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <mutex>

namespace heddle::bench {

/// Tasks that only keep the scheduler busy, on an object of their own.
inline void add_bystanders(TaskGroup& group, Atomic<int>& noise, int count) {
  for (int task = 0; task < count; ++task) {
    group.spawn("bystander", [&] {
      for (int turn = 0; turn < 4; ++turn) ++noise;
    });
  }
}

/// Two constraints: the reader comes after one write of some writer, and before the second of all.
inline void reorder(int tasks) {
  Atomic<int> first;
  Atomic<int> second;
  TaskGroup group;
  for (int task = 1; task < tasks; ++task) {
    group.spawn("writer", [&] {
      first = 1;
      second = 1;
    });
  }
  group.spawn("reader", [&] { require(first == 0 || second == 1, "ordered"); });
  group.join();
}

/// Two constraints: the reader sees some writer's first write and no writer's second, each of them
/// to plain data behind a lock of its own.
inline void two_stage(int tasks) {
  std::array<Mutex, 2> locks;
  std::array<int, 2> data{};
  TaskGroup group;
  for (int task = 1; task < tasks; ++task) {
    group.spawn("writer", [&] {
      for (const std::size_t stage : {0U, 1U}) {
        const std::lock_guard lock(locks[stage]);
        data[stage] = 1;
      }
    });
  }
  group.spawn("reader", [&] {
    const auto read = [&](std::size_t stage) {
      const std::lock_guard lock(locks[stage]);
      return data[stage];
    };
    require(read(0) == 0 || read(1) == 1, "ordered");
  });
  group.join();
}

/// Two constraints: the reader falls between two late writes of one task.
inline void window(int tasks) {
  Atomic<int> value;
  Atomic<int> noise;
  TaskGroup group;
  add_bystanders(group, noise, tasks - 2);
  group.spawn("writer", [&] {
    for (int next = 1; next <= 12; ++next) value = next;
  });
  group.spawn("reader", [&] { require(value != 11, "settled"); });
  group.join();
}

/// Three constraints: two tasks take turns, each deep into its work.
inline void alternation(int tasks) {
  Atomic<int> left;
  Atomic<int> right;
  Atomic<int> noise;
  TaskGroup group;
  add_bystanders(group, noise, tasks - 2);
  group.spawn("a", [&] {
    Atomic<int> own;
    for (int turn = 0; turn < 8; ++turn) ++own;
    left = 1;
    left = right + 10;
  });
  group.spawn("b", [&] {
    if (left != 1) return;
    right = 1;
    require(left != 11, "apart");
  });
  group.join();
}

/// Three constraints among identical tasks: a counter goes up and comes back between two reads.
inline void a_b_a(int tasks) {
  Atomic<int> users;
  Atomic<int> generation;
  TaskGroup group;
  for (int task = 1; task < tasks; ++task) {
    group.spawn("user", [&] {
      ++users;
      ++generation;
      --users;
    });
  }
  group.spawn("auditor", [&] {
    const int before = generation;
    if (users != 0) return;
    const int after = generation;
    require(before == after || users != 0, "quiet");
  });
  group.join();
}

struct ShallowBug {
  const char* name;  ///< With its number of constraints.
  void (*bug)(int tasks);
};

inline constexpr auto shallow_bugs = std::to_array<ShallowBug>({{"reorder (2)", reorder},
                                                                {"two_stage (2)", two_stage},
                                                                {"window (2)", window},
                                                                {"alternation (3)", alternation},
                                                                {"a_b_a (3)", a_b_a}});

}  // namespace heddle::bench
