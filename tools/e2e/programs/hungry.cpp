// Programs that use much memory, or many threads or locks, over time. A case whose name begins with
// race_ has a data race, one with freed_ a use after free, and any other is sound.
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <mutex>
#include <numeric>
#include <vector>

#include "cases.hpp"

volatile long sink;

namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// The run's process is heddle's too, so this counts the shadow and the clocks.
void expect_peak_below(long mebibytes) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  assert(usage.ru_maxrss < mebibytes * 1024);
}

void churn(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    volatile char* buffer = new char[mebibyte];
    *buffer = 'x';
    delete[] buffer;
  }
}

void fill_in_halves(std::size_t count) {
  volatile long* numbers = new long[count];
  const auto fill = [=](std::size_t from, std::size_t to) {
    for (std::size_t index = from; index < to; ++index) numbers[index] = 1;
  };
  together([=] { fill(0, count / 2); }, [=] { fill(count / 2, count); });
}

}  // namespace

Cases cases() {
  return {
      {"churn",
       [] {
         for (int round = 0; round < 8; ++round) {
           together([] {
             std::vector<long> buffer(mebibyte / sizeof(long));
             std::iota(buffer.begin(), buffer.end(), 0);
             sink = *static_cast<volatile long*>(buffer.data());
           });
         }
         expect_peak_below(60);
       }},
      {"large_heap",
       [] {
         fill_in_halves(16 * mebibyte / sizeof(long));
         expect_peak_below(130);
       }},
      {"joined_threads",
       [] {
         for (int round = 0; round < 5000; ++round) together([] { sink = sink + 1; });
         expect_peak_below(50);
       }},
      {"detached_threads",
       [] {
         static std::mutex mutex;
         for (int round = 0; round < 5000; ++round) {
           std::thread([] {
             const std::lock_guard lock(mutex);
             sink = sink + 1;
           }).detach();
           usleep(1000);
         }
         expect_peak_below(60);
       }},
      {"short_lived_locks",
       [] {
         for (int round = 0; round < 250'000; ++round) {
           // Locking would be a step, and the record of a run grows with those.
           const auto mutex = std::make_unique<pthread_mutex_t>();
           pthread_mutex_destroy(mutex.get());
         }
         expect_peak_below(50);
       }},
      {"freed_before_churn",
       [] {
         volatile int* volatile number = new int;
         delete number;
         churn(300);
         sink = *number;
       }},
      {"freed_after_churn",
       [] {
         churn(300);
         volatile int* volatile number = new int;
         delete number;
         sink = *number;
       }},
      {"race_long_ago",
       [] {
         char* bytes = new char[8 * mebibyte];
         together([=] { std::memset(bytes, 1, 8 * mebibyte); },
                  [=] {
                    sleep(100);
                    sink = static_cast<unsigned char>(bytes[5]);
                  });
       }},
      {"race_with_ended_thread",
       [] {
         std::thread([] { sink = 1; }).detach();
         sleep(1);
         for (int round = 0; round < 200; ++round) together([] {});
         together([] { sink = 2; });
       }},
      {"beyond_its_limit",
       [] {
         const rlimit limit{mebibyte, mebibyte};
         setrlimit(RLIMIT_DATA, &limit);
         volatile long* numbers = new long[8 * mebibyte];
         for (std::size_t index = 0; index < 8 * mebibyte; ++index) numbers[index] = 1;
       }},
  };
}
