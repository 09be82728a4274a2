// Programs that are long, that are stuck, and that are disturbed from outside.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <vector>

#include "cases.hpp"

namespace {

/// Enough for heddle to look twice for a sign that the program is stuck.
constexpr int laps = 35'000;

std::atomic<bool> stop;
std::atomic<long> total;
std::mutex guard;
bool ready;
long plain_total;
volatile bool plain_flag;
unsigned table[256];

bool is_ready() {
  const std::lock_guard lock(guard);
  return ready;
}

void compute(long rounds) {
  unsigned state = 1;
  for (long round = 0; round < rounds; ++round)
    ++table[(state = state * 1664525 + 1013904223) >> 24];
}

/// Takes no step, unlike a reading of a clock.
void compute_for_milliseconds(long wanted) {
  for (long used = 0; used < wanted;) {
    compute(1'000'000);
    rusage usage{};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    used = usage.ru_utime.tv_sec * 1000 + usage.ru_utime.tv_usec / 1000;
  }
}

void tick_for_ever() {
  for (;;) std::this_thread::sleep_for(1s);
}

/// Leaves nothing of the count in the caller's registers.
[[gnu::noinline]] bool count_up(long& count) { return ++count < laps; }

void add_together(int each) {
  const auto add = [each] {
    for (int count = 0; count < each; ++count) ++total;
  };
  together(add, add);
}

/// As if from outside: the first few runs send the signal, and files keep count of them.
void disturb(pid_t victim, int signal, int times) {
  for (int time = 0; time < times; ++time) {
    const char name[]{'d', 'o', 'n', 'e', static_cast<char>('0' + time), 0};
    if (mkdir(name, 0700) != 0) continue;
    kill(victim, signal);
    break;
  }
  add_together(3000);
}

}  // namespace

Cases cases() {
  return {
      {"long_stress",
       [] {
         add_together(1'500'000);
         assert(total == 3'000'000);
       }},
      {"long_computation", [] { together([] { compute_for_milliseconds(2300); }); }},
      {"brief_computation", [] { together([] { compute_for_milliseconds(900); }); }},
      {"late_failure",
       [] {
         add_together(2'100'000);
         assert(total == 0);
       }},

      {"finite_locks",
       [] {
         const auto add = [] {
           for (int lap = 0; lap < laps; ++lap) is_ready();
         };
         together(add, add);
       }},
      {"finite_yields",
       [] {
         for (int lap = 0; lap < laps; ++lap) std::this_thread::yield();
       }},
      {"finite_count_in_a_global",
       [] {
         while (!stop && count_up(plain_total)) std::this_thread::yield();
       }},
      {"finite_count_on_the_heap",
       [] {
         for (auto count = std::make_unique<long>(); count_up(*count);) std::this_thread::yield();
       }},
      {"finite_count_in_a_mapping",
       [] {
         void* page = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
         while (count_up(*static_cast<long*>(page))) std::this_thread::yield();
       }},
      {"finite_count_in_a_shared_mapping",
       [] {
         void* page = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
         int seen = 1;
         for (; count_up(*static_cast<long*>(page)); ++seen) std::this_thread::yield();
         assert(seen == laps);
       }},
      {"finite_count_on_another_stack",
       [] {
         long count = 0;
         together([&] {
           while (count_up(count)) std::this_thread::yield();
         });
       }},
      {"finite_count_in_a_semaphore",
       [] {
         sem_t permits;
         sem_init(&permits, 0, laps);
         while (sem_trywait(&permits) == 0) {
         }
       }},
      {"finite_count_in_a_file",
       [] {
         const int file = memfd_create("zeros", 0);
         assert(ftruncate(file, laps) == 0);
         for (char byte = 0; read(file, &byte, 1) == 1;) std::this_thread::yield();
       }},
      {"finite_count_in_the_clock",
       [] {
         for (const std::time_t end = time(nullptr) + 20; time(nullptr) != end;) usleep(1000);
       }},
      {"finite_by_chance",
       [] {
         for (std::random_device device; device() % laps != 0;) std::this_thread::yield();
       }},
      {"finite_beside_a_spinner",
       [] {
         together(
             [] {
               while (!stop) std::this_thread::yield();
             },
             [] {
               for (int lap = 0; lap < 300; ++lap) usleep(10);
               stop = true;
             });
       }},
      {"finite_sleep_beside_a_poller",
       [] {
         together(
             [] {
               while (!stop) std::this_thread::sleep_for(1ms);
             },
             [] {
               std::this_thread::sleep_for(20s);
               stop = true;
             });
       }},
      {"finite_wait_for_an_alarm",
       [] {
         std::signal(SIGALRM, [](int) { plain_flag = true; });
         ualarm(400'000, 0);
         while (!plain_flag) {
         }
       }},

      {"spinning_on_an_atomic",
       [] {
         while (!stop) {
         }
       }},
      {"spinning_with_yields",
       [] {
         const auto wait = [] {
           while (!stop) std::this_thread::yield();
         };
         together(wait, wait);
       }},
      {"spinning_on_a_spinlock",
       [] {
         const auto lock = [] {
           while (stop.exchange(true)) {
           }
         };
         together(lock, lock);
       }},
      {"spinning_under_a_lock",
       [] {
         const auto wait = [] {
           while (!is_ready()) {
           }
         };
         together(wait, wait);
       }},
      {"spinning_on_a_semaphore",
       [] {
         sem_t permits;
         sem_init(&permits, 0, 0);
         while (sem_trywait(&permits) != 0) usleep(100);
       }},
      {"spinning_with_sleeps",
       [] {
         together([] {
           while (!is_ready()) {
             std::puts("not yet");
             std::this_thread::sleep_for(10ms);
           }
         });
       }},
      {"blocked_beside_a_ticker",
       [] {
         std::thread(tick_for_ever).detach();
         std::condition_variable changed;
         std::unique_lock lock(guard);
         changed.wait(lock, [] { return ready; });
       }},
      {"spinning_on_notifications",
       [] {
         static std::condition_variable changed;
         std::thread([] {
           for (;; std::this_thread::sleep_for(1s)) {
             const std::lock_guard lock(guard);
             changed.notify_all();
           }
         }).detach();
         std::unique_lock lock(guard);
         changed.wait(lock, [] { return ready; });
       }},
      {"looping_on_nothing",
       [] {
         for (;;) asm volatile("");
       }},
      {"looping_on_a_plain_flag",
       [] {
         together([] {
           while (!plain_flag) {
           }
         });
       }},
      {"looping_with_no_exit",
       [] {
         for (;; ++plain_total) asm volatile("" : : : "memory");
       }},

      {"eating_memory",
       [] {
         for (;;) {
           void* block = mmap(nullptr, 8 << 20, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
           assert(block != MAP_FAILED);
         }
       }},
      {"starving_heddle",
       [] {
         const rlimit little{1 << 20, 1 << 20};
         setrlimit(RLIMIT_DATA, &little);
         for (int lap = 0; lap < 10'000'000; ++lap) std::this_thread::yield();
       }},

      {"undisturbed", [] { disturb(0, 0, 0); }},
      {"killed_run", [] { disturb(getpid(), SIGKILL, 2); }},
      {"killed_worker", [] { disturb(getppid(), SIGKILL, 2); }},
      {"stopped_run", [] { disturb(getpid(), SIGSTOP, 2); }},
      {"stopped_worker", [] { disturb(getppid(), SIGSTOP, 2); }},
  };
}
