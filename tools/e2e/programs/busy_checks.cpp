// Instrumented checks whose tasks stay busy. It prints the report of each.
#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <heddle/atomic.hpp>
#include <heddle/check.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <thread>

using namespace std::chrono_literals;

namespace {

void plain_work_takes_time() {
  std::atomic<bool> stop{false};
  std::atomic<long> operations{0};
  std::thread worker([&] {
    while (!stop) ++operations;
  });
  std::this_thread::sleep_for(10s);
  stop = true;
  worker.join();
}

void primitives_keep_time_exact() {
  heddle::Atomic<long> operations{0};
  const auto began = heddle::Clock::now();
  auto sleeper = heddle::spawn([] { heddle::sleep_for(1us); });
  for (int round = 0; round < 100'000; ++round) ++operations;
  heddle::require(heddle::Clock::now() == began, "exact");
  sleeper.join();
}

void each_run_starts_afresh() {
  heddle::require(std::thread::hardware_concurrency() == 7, "cpus");
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 << 20);
  const auto sleep_for_ever = [](void*) -> void* {
    while (true) std::this_thread::sleep_for(1h);
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, &attributes, sleep_for_ever, nullptr);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  heddle::require(result == PTHREAD_CANCELED, "cancelled");
}

}  // namespace

int main() {
  for (const auto body :
       {plain_work_takes_time, primitives_keep_time_exact, each_run_starts_afresh}) {
    const heddle::Options options{
        .runs = body == each_run_starts_afresh ? 500U : 10U, .seed = 1, .out = "", .cpus = 7};
    std::fputs(heddle::check(body, options).text.c_str(), stdout);
  }
}
