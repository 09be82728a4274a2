// Lock-free structures that reuse their nodes. Each has a bug that needs five or more things in
// order, and `fixed` removes it.
#pragma once

#include <array>
#include <cstddef>
#include <heddle/atomic.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <optional>

namespace heddle::bench {

/// Runs `work(1)` to `work(count)` as tasks.
template <class Work>
void in_tasks(int count, Work work) {
  TaskGroup group;
  for (int number = 1; number <= count; ++number) group.spawn("worker", [=] { work(number); });
  group.join();
}

/// A node's index with a count of changes above it, as one word.
struct Tagged {
  static constexpr int indices = 16;
  static constexpr int none = indices - 1;

  static int index(int word) { return word % indices; }
  /// The count wraps at `tags`.
  static int after(int word, int index, int tags = 1000) {
    return (word / indices + 1) % tags * indices + index;
  }
};

/// A free list that guards against ABA by taking a node's link while it pops the node. But a push
/// writes a link whether or not it is taken. The algorithm is that of Vyukov's SafeStack.
inline void borrowed_link(bool fixed) {
  constexpr int taken = -1;
  const int tags = fixed ? 1000 : 1;
  Atomic<int> top = 0;
  Atomic<int> available = 3;
  std::array<Atomic<int>, 3> links{1, 2, taken};
  std::array<Atomic<int>, 3> users;
  const auto try_pop = [&]() -> std::optional<int> {
    if (available <= 1) return std::nullopt;
    int seen = top;
    const int node = Tagged::index(seen);
    const int link = fixed ? links.at(node).load() : links.at(node).exchange(taken);
    if (link == taken) return std::nullopt;
    if (top.compare_exchange_strong(seen, Tagged::after(seen, link, tags))) {
      --available;
      return node;
    }
    if (!fixed) links.at(node).exchange(link);
    return std::nullopt;
  };
  in_tasks(3, [&](int) {
    for (int round = 0; round < 2; ++round) {
      std::optional<int> node;
      while (!(node = try_pop())) yield();
      require(++users.at(*node) == 1, "exclusive");
      --users.at(*node);
      int seen = top;
      do {
        links.at(*node) = Tagged::index(seen);
      } while (!top.compare_exchange_strong(seen, Tagged::after(seen, *node, tags)));
      ++available;
    }
  });
}

/// Michael and Scott's queue, in which each task puts in the node that it took out. A task that has
/// lost the race for the head too often claims the right of way, and moves the head with a plain
/// store. But the others look for such a claim only before they read the head.
inline void queue_with_right_of_way(bool fixed) {
  const int patience = fixed ? 1000 : 5;
  Atomic<int> head = 0;
  Atomic<int> tail = 0;
  Atomic<int> claimant = 0;
  std::array<Atomic<int>, 4> links{Tagged::none, Tagged::none, Tagged::none, Tagged::none};
  std::array<Atomic<int>, 4> owners{0, 1, 2, 3};
  const auto point = [](Atomic<int>& word, int seen, int node) {
    return word.compare_exchange_strong(seen, Tagged::after(seen, node));
  };
  const auto put = [&](int node) {
    links.at(node) = Tagged::after(links.at(node), Tagged::none);
    for (;;) {
      const int last = tail;
      const int link = links.at(Tagged::index(last));
      if (last != tail) continue;
      if (Tagged::index(link) != Tagged::none) {
        point(tail, last, Tagged::index(link));
      } else if (point(links.at(Tagged::index(last)), link, node)) {
        point(tail, last, node);
        return;
      }
    }
  };
  const auto take = [&](int self) {
    for (int lost = 0;;) {
      if (int nobody = 0; lost >= patience) claimant.compare_exchange_strong(nobody, self);
      const int claimed_by = claimant;
      if (claimed_by != 0 && claimed_by != self) continue;
      const int first = head;
      const int last = tail;
      const int next = Tagged::index(links.at(Tagged::index(first)));
      if (first != head || next == Tagged::none) continue;
      if (Tagged::index(first) == Tagged::index(last)) {
        point(tail, last, next);
      } else if (claimed_by == self) {
        head = Tagged::after(first, next);
        claimant = 0;
        return Tagged::index(first);
      } else if (point(head, first, next)) {
        return Tagged::index(first);
      } else {
        ++lost;
      }
    }
  };
  in_tasks(3, [&](int self) {
    for (int round = 0, node = self; round < 3; ++round) {
      require(owners.at(node).exchange(0) == self, "exclusive");
      put(node);
      node = take(self);
      require(owners.at(node).exchange(self) == 0, "exclusive");
    }
  });
}

/// Treiber's stack, whose count against ABA is too short.
inline void stack_with_short_tags(bool fixed) {
  const int tags = fixed ? 1000 : 16;
  Atomic<int> top = 0;
  std::array<Atomic<int>, 4> links{1, 2, 3, Tagged::none};
  std::array<Atomic<int>, 4> users;
  const auto pop = [&] {
    for (int seen = top;;) {
      require(Tagged::index(seen) != Tagged::none, "exclusive");
      const int node = Tagged::index(seen);
      if (top.compare_exchange_strong(seen, Tagged::after(seen, links.at(node), tags))) return node;
    }
  };
  in_tasks(4, [&](int) {
    for (int round = 0; round < 3; ++round) {
      const int node = pop();
      require(++users.at(node) == 1, "exclusive");
      --users.at(node);
      int seen = top;
      do {
        links.at(node) = Tagged::index(seen);
      } while (!top.compare_exchange_strong(seen, Tagged::after(seen, node, tags)));
    }
  });
}

/// Readers of a shared record count themselves in one of two phases, and a writer reuses the old
/// record once it has flipped the phase and the old phase is empty. A reader checks that the phase
/// has not changed, but so that it cannot starve, it trusts its sixth attempt.
inline void reader_phases(bool fixed) {
  Atomic<int> phase;
  Atomic<int> current;
  std::array<Atomic<int>, 2> readers;
  std::array<Atomic<int>, 2> halves_written{2, 0};
  const auto enter = [&] {
    for (int attempt = 1;; ++attempt) {
      const int seen = phase;
      ++readers.at(seen);
      if ((!fixed && attempt == 6) || phase == seen) return seen;
      --readers.at(seen);
    }
  };
  const auto write = [&] {
    const int old = current;
    ++halves_written.at(1 - old);
    ++halves_written.at(1 - old);
    current = 1 - old;
    const int old_phase = phase.fetch_xor(1);
    while (readers.at(old_phase) != 0) yield();
    halves_written.at(old) = 0;
  };
  in_tasks(3, [&](int self) {
    for (int round = 0; round < (self == 1 ? 8 : 2); ++round) {
      if (self == 1) {
        write();
        continue;
      }
      const int own_phase = enter();
      require(halves_written.at(current) == 2, "whole");
      --readers.at(own_phase);
    }
  });
}

}  // namespace heddle::bench
