// Checks in a program that is not instrumented. The argument says which one to run.
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <future>
#include <heddle/heddle.hpp>
#include <map>
#include <string>
#include <thread>

namespace {

using heddle::Report;

Report std_threads() {
  return heddle::check([] {
    std::atomic<int> total{0};
    const auto add = [&] { total.store(total.load() + 1); };
    std::thread first(add);
    std::thread second(add);
    first.join();
    second.join();
    heddle::require(total == 2, "no_lost_update");
  });
}

Report async_in_a_task() {
  return heddle::check([] { heddle::spawn("helper", [] { std::async([] {}).get(); }).join(); });
}

Report thread_in_a_rare_run() {
  return heddle::check([] {
    if (heddle::choose(0, 49) == 17) std::thread([] {}).detach();
  });
}

Report unchecked_pthread() {
  return heddle::check([] {
    sem_t started;
    sem_init(&started, 0, 0);
    const auto post = [](void* semaphore) -> void* {
      sem_post(static_cast<sem_t*>(semaphore));
      return nullptr;
    };
    pthread_t thread{};
    pthread_create(&thread, nullptr, post, &started);
    sem_wait(&started);
    pthread_join(thread, nullptr);
  });
}

Report c11_thread() {
  return heddle::check([] {
    thrd_t thread{};
    const auto nothing = [](void*) { return 0; };
    if (thrd_create(&thread, nothing, nullptr) == thrd_success) thrd_join(thread, nullptr);
  });
}

/// During every run, another part of the process starts a thread.
Report threads_next_door() {
  std::atomic<int> orders{0};
  std::jthread neighbour([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (orders > 0) std::thread([&] { --orders; }).join();
      std::this_thread::yield();
    }
  });
  const auto body = [&] {
    for (++orders; orders > 0;) std::this_thread::yield();
  };
  return heddle::check(body, {.runs = 5});
}

Report std_atomic() {
  const auto body = [] {
    std::atomic<int> total{0};
    const auto add = [&] { total.store(total.load() + 1); };
    heddle::Task first = heddle::spawn(add);
    heddle::Task second = heddle::spawn(add);
    first.join();
    second.join();
    heddle::require(total == 2, "no_lost_update");
  };
  return heddle::check(body, {.strategy = "exhaustive"});
}

/// Fails in one run of a thousand, and only beside a certain file.
Report latin1_names() {
  const auto body = [] {
    if (std::ifstream("data.txt")) heddle::require(heddle::choose(0, 999) != 777, "d\xe9j\xe0_vu");
  };
  return heddle::check(body, {.runs = 20'000, .seed = 1, .name = "caf\xe9"});
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, Report (*)()> checks{{"std_threads", std_threads},
                                                   {"async_in_a_task", async_in_a_task},
                                                   {"thread_in_a_rare_run", thread_in_a_rare_run},
                                                   {"unchecked_pthread", unchecked_pthread},
                                                   {"c11_thread", c11_thread},
                                                   {"threads_next_door", threads_next_door},
                                                   {"std_atomic", std_atomic}};
  const Report report = count == 2 ? checks.at(words[1])() : latin1_names();
  std::fputs(report.text.c_str(), stdout);
  return report.passed() ? 0 : report.failure ? 1 : 3;
}
