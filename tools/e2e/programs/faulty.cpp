// One of each kind of fault, and of each call that heddle cannot control.
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <semaphore>

#include "cases.hpp"

namespace {

int shared_total = 0;

void lost_update() {
  const auto add = [] { ++shared_total; };
  together(add, add);
  std::printf("total %d\n", shared_total);
  assert(shared_total == 2);
}

void relaxed_flag() {
  std::atomic<bool> flag{false};
  together(
      [&] {
        shared_total = 1;  // The write.
        flag.store(true, std::memory_order_relaxed);
      },
      [&] {
        if (flag.load(std::memory_order_relaxed)) std::printf("%d\n", shared_total);  // The read.
      });
}

void copies() {
  static std::array<char, 24> bytes;
  static std::array<char, 24> copy;
  together([] { std::memset(bytes.data(), 1, bytes.size()); },
           [] { std::memcpy(copy.data(), bytes.data(), bytes.size()); });
  std::printf("%d\n", copy[0]);
}

void no_retry() {
  std::atomic<int> value{0};
  int expected = 0;
  assert(value.compare_exchange_weak(expected, 1));
}

void no_predicate() {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  assert(std::condition_variable().wait_for(lock, 1s) == std::cv_status::timeout);
}

void tight_timeout() {
  std::atomic<bool> done{false};
  const std::jthread worker([&] { done = true; });
  std::this_thread::sleep_for(20ms);
  assert(done);
}

void use_after_free() {
  auto owner = std::make_unique<volatile int>(1);
  volatile int* value = owner.get();
  const std::jthread reader([=] {
    std::this_thread::sleep_for(1s);
    *value = 2;
  });
  owner.reset();
}

void dead_condition() {
  std::mutex mutex;
  std::jthread waiter;
  std::condition_variable condition;
  waiter = std::jthread([&] {
    std::unique_lock lock(mutex);
    condition.wait(lock, [] { return false; });
  });
  std::this_thread::sleep_for(1s);
}

void dead_mutex() {
  auto mutex = std::make_unique<std::mutex>();
  const std::jthread holder([raw = mutex.get()] {
    const std::lock_guard lock(*raw);
    std::this_thread::sleep_for(2s);
  });
  std::this_thread::sleep_for(1s);
  mutex.reset();
}

void library_semaphore() {
  std::binary_semaphore semaphore(1);
  std::atomic<int> work{0};
  const auto hold = [&] {
    semaphore.acquire();
    for (int turn = 0; turn < 18; ++turn) ++work;
    semaphore.release();
  };
  together(hold, hold);
}

void about_to_unlock() {
  std::mutex mutex;
  std::atomic<bool> finished{false};
  together(
      [&] {
        const std::lock_guard lock(mutex);
        finished = true;
      },
      [&] { assert(!finished || std::unique_lock(mutex, std::try_to_lock).owns_lock()); });
}

}  // namespace

Cases cases() {
  return {{"lost_update", lost_update},
          {"relaxed_flag", relaxed_flag},
          {"copies", copies},
          {"no_retry", no_retry},
          {"no_predicate", no_predicate},
          {"tight_timeout", tight_timeout},
          {"use_after_free", use_after_free},
          {"dead_condition", dead_condition},
          {"dead_mutex", dead_mutex},
          {"library_semaphore", library_semaphore},
          {"about_to_unlock", about_to_unlock},
          {"terminated", [] { raise(SIGTERM); }},
          {"status", [] { std::exit(3); }},
          {"signal", [] { together([] { raise(SIGFPE); }); }},
          {"uncaught", [] { together([] { throw std::runtime_error("boom"); }); }},
          {"endless",
           [] {
             for (volatile unsigned spin = 0;;) spin = spin + 1;
           }},
          {"fork", [] { assert(fork() >= 0); }}};
}
