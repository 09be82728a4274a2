// What the tests of each framework try.
#pragma once

#include <atomic>
#include <thread>

/// Two threads add `amount`, and one of the updates may be lost.
inline int racing_sum(int amount) {
  std::atomic<int> total{0};
  const auto add = [&] { total = total + amount; };
  std::thread other(add);
  add();
  other.join();
  return total;
}
