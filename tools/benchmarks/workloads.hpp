// Each workload is written once, over the thread, mutex and condition types that it is given.
#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace heddle::bench {

struct RealThreads {
  using Mutex = std::mutex;
  using Condition = std::condition_variable;
  template <class Function>
  static std::thread start(Function function) {
    return std::thread(function);
  }
  using Clock = std::chrono::steady_clock;
  static void sleep(std::chrono::milliseconds span) { std::this_thread::sleep_for(span); }
};

/// Two producers of 50 items each and two consumers, through a buffer of two.
template <class Threading>
void buffer() {
  typename Threading::Mutex mutex;
  typename Threading::Condition not_full;
  typename Threading::Condition not_empty;
  std::array<int, 2> slots{};
  std::size_t written = 0;
  std::size_t read = 0;
  int sum = 0;
  const auto produce = [&] {
    for (int item = 1; item <= 50; ++item) {
      std::unique_lock lock(mutex);
      not_full.wait(lock, [&] { return written - read < slots.size(); });
      slots[written++ % slots.size()] = item;
      not_empty.notify_one();
    }
  };
  const auto consume = [&] {
    for (int item = 1; item <= 50; ++item) {
      std::unique_lock lock(mutex);
      not_empty.wait(lock, [&] { return read < written; });
      sum += slots[read++ % slots.size()];
      not_full.notify_one();
    }
  };
  std::array threads{Threading::start(produce), Threading::start(produce),
                     Threading::start(consume), Threading::start(consume)};
  for (auto& thread : threads) thread.join();
  if (sum != 2550) throw std::logic_error("buffer lost an item");
}

/// Two tasks, with one locked increment each.
template <class Threading>
void tiny() {
  typename Threading::Mutex mutex;
  int total = 0;
  const auto add = [&] {
    const std::lock_guard lock(mutex);
    ++total;
  };
  std::array threads{Threading::start(add), Threading::start(add)};
  for (auto& thread : threads) thread.join();
  if (total != 2) throw std::logic_error("tiny lost an update");
}

/// 1,000 tasks that sleep 100 times each, the first for a millisecond and the last for a second.
template <class Threading>
void timers() {
  const auto began = Threading::Clock::now();
  const auto sleeper = [](int task) {
    return Threading::start([task] {
      for (int round = 0; round < 100; ++round)
        Threading::sleep(std::chrono::milliseconds(1 + task));
    });
  };
  std::vector<decltype(sleeper(0))> threads;
  for (int task = 0; task < 1000; ++task) threads.push_back(sleeper(task));
  for (auto& thread : threads) thread.join();
  if (Threading::Clock::now() - began != std::chrono::seconds(100))
    throw std::logic_error("timers ended at the wrong time");
}

}  // namespace heddle::bench
