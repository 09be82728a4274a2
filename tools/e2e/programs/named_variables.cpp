// Each case waits for a lock for ever, or has a race. The report should name the variable.
#include <pthread.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "cases.hpp"

namespace {

struct Account {
  [[gnu::noinline]] void freeze() {
    mutex.lock();
    mutex.lock();
    ++balance;
  }

  int balance = 0;
  std::mutex mutex;
};

struct Base {
  std::array<Account, 3> accounts;
};

struct Bank : Base {
  std::vector<std::unique_ptr<Account>> spares;
};

std::mutex registry;
Bank central;
pthread_mutex_t grid[2][3];
int hits;

template <class Lock>
void lock_twice(Lock& lock) {
  lock.lock();
  std::thread([&] { lock.lock(); }).join();
}

template <class Work>
void in_two_threads(Work work) {
  together(work, work);
}

}  // namespace

Cases cases() {
  return {
      {"global", [] { lock_twice(registry); }},
      {"inherited", [] { lock_twice(central.accounts[2].mutex); }},
      {"c_array",
       [] {
         pthread_mutex_lock(&grid[1][2]);
         pthread_mutex_lock(&grid[1][2]);
       }},
      {"function_static",
       [] {
         static std::mutex once;
         lock_twice(once);
       }},
      {"local",
       [] {
         std::shared_mutex table;
         lock_twice(table);
       }},
      {"other_stack",
       [] {
         Account savings;
         std::thread([&] { savings.freeze(); }).join();
       }},
      {"owned",
       [] {
         Bank bank;
         bank.spares.push_back(std::make_unique<Account>());
         bank.spares.push_back(std::make_unique<Account>());
         bank.spares[1]->freeze();
       }},
      {"only_this",
       [] {
         std::map<int, Account> by_number;
         by_number[7].freeze();
       }},
      {"second_of_its_name",
       [] {
         const auto first = std::make_shared<Account>();
         const auto second = std::make_shared<Account>();
         const std::lock_guard lock(first->mutex);
         second->freeze();
       }},
      {"race_static", [] { in_two_threads([] { ++hits; }); }},
      {"race_stack",
       [] {
         std::array<long, 2> totals{};
         in_two_threads([&] { ++totals[1]; });
       }},
      {"race_element",
       [] {
         std::vector<int> counts(8);
         in_two_threads([&] { ++counts[5]; });
       }},
      {"race_container",
       [] {
         std::vector<int> log;
         log.reserve(2);
         in_two_threads([&] { log.push_back(1); });
       }},
  };
}
