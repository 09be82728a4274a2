// Threads that stay busy while others wait for a time.
#include <atomic>
#include <future>
#include <mutex>

#include "cases.hpp"

namespace {

using std::chrono::steady_clock;

std::atomic<bool> stop;
std::atomic<long> operations;

void load() {
  while (!stop) ++operations;
}

void work(long count) {
  for (long done = 0; done < count; ++done) ++operations;
}

template <class Wait>
void under_load(Wait wait) {
  together(load, load, [&] {
    wait();
    stop = true;
  });
}

void brief_sleep() {
  together(
      [] {
        while (!stop) {
          ++operations;
          std::this_thread::yield();
        }
      },
      [] {
        std::this_thread::sleep_for(1ms);
        stop = true;
      });
}

void long_sleep() {
  under_load([] { std::this_thread::sleep_for(24h); });
}

void many_sleeps() {
  under_load([] {
    for (int round = 0; round < 200; ++round) std::this_thread::sleep_for(10ms);
  });
}

void timeout_expires() {
  under_load([] {
    std::promise<void> never_kept;
    assert(never_kept.get_future().wait_for(1s) == std::future_status::timeout);
  });
}

void watches_clock() {
  for (const auto end = steady_clock::now() + 10s; steady_clock::now() < end;) ++operations;
}

/// A stall of the first thread must end although the second never blocks.
void retries() {
  together(
      [] {
        work(300);
        stop = true;
      },
      [] {
        for (bool done = false; !done; std::this_thread::yield()) {
          ++operations;
          done = stop;
          --operations;
        }
      });
}

void short_stretch_is_exact() {
  std::jthread sleeper([] { std::this_thread::sleep_for(1s); });
  const auto began = steady_clock::now();
  for (int round = 0; round < 4000; ++round, ++operations) assert(steady_clock::now() == began);
}

template <class Work>
void guard(Work work) {
  assert(std::async(std::launch::async, work).wait_for(10s) == std::future_status::ready);
}

void timeout_guards_work() {
  guard([] { work(100'000); });
}
void timeout_guards_long_work() {
  guard([] { work(600'000); });
}

void timeout_guards_work_under_load() {
  under_load([] {
    std::this_thread::sleep_for(1min);
    guard([] { work(10'000); });
  });
}

void timeout_guards_work_that_polls() {
  guard([] {
    for (int round = 0; round < 100'000 && !stop; ++round) {
    }
  });
}

/// Each request has a timeout of its own, and the run is never idle.
void requests_for_ten_seconds() {
  under_load([] {
    for (const auto end = steady_clock::now() + 10s; steady_clock::now() < end;)
      guard([] { work(20); });
  });
}

void sleep_guards_work() {
  std::jthread worker(work, 200'000);
  std::this_thread::sleep_for(1s);
  assert(operations == 200'000);
}

void lost_update_under_load() {
  std::atomic<long> total{0};
  const auto add = [&] {
    for (; !stop; ++operations) total = total + 1;
  };
  together(add, add, [] {
    std::this_thread::sleep_for(100us);
    stop = true;
  });
  assert(total == operations);
}

}  // namespace

Cases cases() {
  return {{"brief_sleep", brief_sleep},
          {"long_sleep", long_sleep},
          {"many_sleeps", many_sleeps},
          {"timeout_expires", timeout_expires},
          {"watches_clock", watches_clock},
          {"retries", retries},
          {"short_stretch_is_exact", short_stretch_is_exact},
          {"timeout_guards_work", timeout_guards_work},
          {"timeout_guards_long_work", timeout_guards_long_work},
          {"timeout_guards_work_under_load", timeout_guards_work_under_load},
          {"timeout_guards_work_that_polls", timeout_guards_work_that_polls},
          {"requests_for_ten_seconds", requests_for_ten_seconds},
          {"sleep_guards_work", sleep_guards_work},
          {"lost_update_under_load", lost_update_under_load}};
}
