// Correct uses of everything that heddle controls. None may be reported.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <vector>

#include "cases.hpp"

namespace {

int initialised_before_main = std::async([] { return 7; }).get();

template <class Mutex>
void count_under() {
  Mutex mutex;
  int total = 0;
  const auto add = [&] {
    const std::lock_guard lock(mutex);
    ++total;
  };
  together(add, add);
  assert(total == 2);
}

void mutexes() {
  count_under<std::mutex>();
  count_under<std::recursive_timed_mutex>();
  count_under<std::shared_timed_mutex>();
  std::recursive_mutex again;
  const std::lock_guard outer(again);
  const std::lock_guard inner(again);
}

void posix() {
  pthread_spinlock_t spin;
  pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  sem_t ready;
  sem_init(&ready, 0, 0);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  static std::atomic<int> destroyed;
  int total = 0;
  const auto work = [&] {
    pthread_once(&once, [] { pthread_key_create(&key, [](void*) { ++destroyed; }); });
    pthread_setspecific(key, &total);
    pthread_spin_lock(&spin);
    ++total;
    pthread_spin_unlock(&spin);
    pthread_barrier_wait(&barrier);
    assert(total == 2);
    flockfile(stdout);
    sem_post(&ready);
    funlockfile(stdout);
    pthread_exit(nullptr);
  };
  together(work, work,
           [&] { assert(sem_wait(&ready) == 0 && sem_wait(&ready) == 0 && total == 2); });
  assert(destroyed == 2 && sem_trywait(&ready) == -1 && errno == EAGAIN);
}

void hours() {
  const auto start = std::chrono::steady_clock::now();
  const std::time_t date = std::time(nullptr);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  assert(!std::condition_variable().wait_for(lock, 1h, [] { return false; }));
  std::promise<int> never;
  assert(never.get_future().wait_for(1h) == std::future_status::timeout);
  sleep(3600);
  assert(std::chrono::steady_clock::now() - start >= 3h &&
         std::time(nullptr) - date <= 3 * 3600L + 1);
}

void futures() {
  std::promise<int> failing;
  std::promise<std::string> late;
  auto error = failing.get_future();
  auto text = late.get_future();
  const std::jthread thrower([own = std::move(failing)]() mutable {
    own.set_exception(std::make_exception_ptr(std::runtime_error("no")));
  });
  const std::jthread leaver([&] { late.set_value_at_thread_exit(std::string(40, 'x')); });
  try {
    error.get();
    assert(false);
  } catch (const std::runtime_error& thrown) {
    assert(thrown.what()[0] == 'n');
  }
  assert(text.get().size() == 40 && initialised_before_main == 7);
}

void latches() {
  std::latch latch(2);
  int rounds = 0;
  std::barrier barrier(2, [&]() noexcept { ++rounds; });
  std::atomic<int> turn{0};
  const auto work = [&] {
    latch.arrive_and_wait();
    barrier.arrive_and_wait();
    assert(rounds == 1);
    turn = 1;
    turn.notify_all();
  };
  together(work, work, [&] { turn.wait(0); });
}

void statics() {
  struct Farewell {
    ~Farewell() {
      static std::mutex mutex;
      static int count = 0;
      const std::lock_guard lock(mutex);
      ++count;
      assert(count <= 3);
    }
    int uses = 0;
  };
  static std::once_flag flag;
  int calls = 0;
  const auto work = [&] {
    static const std::vector<int> table = (std::this_thread::yield(), std::vector<int>(9, 1));
    thread_local Farewell farewell;
    std::call_once(flag, [&] { ++calls; });
    assert(table[8] == 1 && ++farewell.uses == 1 && calls == 1);
  };
  together(work, work);
  together(work);
}

void reuse() {
  const auto work = [] {
    thread_local int own = 0;
    volatile int local = ++own;
    *std::make_unique<volatile int>() = local;
  };
  for (int round = 0; round < 3; ++round) {
    std::thread(work).detach();
    std::this_thread::sleep_for(1s);
  }
}

void shared_pointers() {
  auto shared = std::make_shared<int>(1);
  std::atomic<std::shared_ptr<int>> slot(shared);
  together([own = shared]() mutable { own.reset(); }, [&] { slot = std::make_shared<int>(2); },
           [&, own = std::move(shared)] { assert(*own == 1 && slot.load() != nullptr); });
}

void fences() {
  int data = 0;
  std::atomic<bool> flag{false};
  together(
      [&] {
        data = 1;
        std::atomic_thread_fence(std::memory_order_release);
        flag.store(true, std::memory_order_relaxed);
      },
      [&] {
        while (!flag.load(std::memory_order_relaxed)) {
        }
        std::atomic_thread_fence(std::memory_order_acquire);
        assert(data == 1);
      });
}

template <class Counts>
void count_in() {
  std::atomic<Counts> counts{};
  const auto add = [&] {
    Counts seen = counts.load();
    for (Counts next = seen; next = seen, ++next[1], !counts.compare_exchange_weak(seen, next);) {
    }
  };
  together(add, add);
  assert(counts.load()[1] == 2);
}

void wide_atomics() {
  count_in<std::array<long, 2>>();
  count_in<std::array<long, 3>>();
  unsigned bits = 6;
  assert(__atomic_fetch_nand(&bits, 3U, __ATOMIC_SEQ_CST) == 6 && bits == ~2U);
}

void leftovers() {
  std::thread([] {
    while (true) std::this_thread::sleep_for(1s);
  }).detach();
  std::thread([] { std::latch(1).wait(); }).detach();
  std::random_device device;
  std::this_thread::sleep_for(std::uniform_int_distribution(1, 6)(device) * 1s);
  const std::jthread stoppable([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
  });
}

void retried_once() {
  std::once_flag flag;
  int tries = 0;
  const auto work = [&] {
    try {
      std::call_once(flag, [&] {
        if (++tries == 1) throw std::runtime_error("not yet");
      });
    } catch (const std::runtime_error&) {
      // Another caller gets its turn.
    }
  };
  together(work, work, work);
  assert(tries == 2);
}

void main_leaves_first() {
  static bool done = false;
  std::thread([] {
    std::this_thread::sleep_for(1s);
    done = true;
  }).detach();
  std::atexit([] { assert(done); });
  pthread_exit(nullptr);
}

}  // namespace

Cases cases() {
  return {{"mutexes", mutexes},
          {"posix", posix},
          {"hours", hours},
          {"futures", futures},
          {"latches", latches},
          {"statics", statics},
          {"reuse", reuse},
          {"shared_pointers", shared_pointers},
          {"fences", fences},
          {"wide_atomics", wide_atomics},
          {"leftovers", leftovers},
          {"retried_once", retried_once},
          {"main_leaves_first", main_leaves_first}};
}
