// Each workload is written once, over the thread, mutex and condition types that it is given.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace heddle::bench {

struct RealThreads {
  using Mutex = std::mutex;
  using Condition = std::condition_variable;
  template <class Function>
  static std::thread start(Function function) {
    return std::thread(function);
  }
};

/// Two producers of 50 items each and two consumers, through a buffer of two.
template <class Kit>
void buffer() {
  typename Kit::Mutex mutex;
  typename Kit::Condition not_full;
  typename Kit::Condition not_empty;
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
  std::array threads{Kit::start(produce), Kit::start(produce), Kit::start(consume),
                     Kit::start(consume)};
  for (auto& thread : threads) thread.join();
  if (sum != 2550) throw std::logic_error("buffer lost an item");
}

/// Two tasks, with one locked increment each.
template <class Kit>
void tiny() {
  typename Kit::Mutex mutex;
  int total = 0;
  const auto add = [&] {
    const std::lock_guard lock(mutex);
    ++total;
  };
  std::array threads{Kit::start(add), Kit::start(add)};
  for (auto& thread : threads) thread.join();
  if (total != 2) throw std::logic_error("tiny lost an update");
}

}  // namespace heddle::bench
