// Cases for weak memory. Those whose names begin with "weak" need it to fail, and the others pass.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <latch>
#include <memory>
#include <mutex>
#include <new>
#include <thread>

#include "cases.hpp"

using enum std::memory_order;

namespace {

/// Each thread writes its own flag, calls its `between`, and reads the other's.
template <class First, class Second>
void store_buffering(First first_between, Second second_between) {
  std::array<std::atomic<int>, 2> flags{};
  std::array<int, 2> seen{};
  const auto side = [&](std::size_t own, auto between) {
    return [&, own, between] {
      flags[own].store(1, relaxed);
      between();
      seen[own] = flags[1 - own].load(relaxed);
    };
  };
  together(side(0, first_between), side(1, second_between));
  assert(seen[0] + seen[1] != 0);
}

void full_fence() { std::atomic_thread_fence(seq_cst); }

template <class T>
void pass_value(T value, std::memory_order write, std::memory_order read) {
  std::atomic<T> data{T{}};
  std::atomic<bool> ready{false};
  together(
      [&] {
        data.store(value, relaxed);
        ready.store(true, write);
      },
      [&] {
        while (!ready.load(read)) {
        }
        assert(data.load(relaxed) == value);
      });
}

using Wide = std::array<std::uint64_t, 3>;

void overwritten_store() {
  std::atomic<int> count{7};
  std::atomic<bool> was_reset{false};
  together(
      [&] {
        count.store(0, relaxed);  // The reset.
        was_reset.store(true, relaxed);
      },
      [&] {
        while (!was_reset.load(relaxed)) {
        }
        count.store(1, relaxed);  // The later store.
      });
  assert(count == 1);
}

void lost_increment() {
  std::atomic<int> count{7};
  std::atomic<bool> was_reset{false};
  together(
      [&] {
        count.store(0, relaxed);
        was_reset.store(true, relaxed);
      },
      [&] {
        while (!was_reset.load(relaxed)) {
        }
        count.fetch_add(1, relaxed);
      });
  assert(count == 1);
}

/// A new atomic in the place of an old one has none of its stores.
void made_again() {
  std::atomic<int> value{0};
  std::mutex mutex;
  together(
      [&] {
        for (int round = 0; round < 3; ++round) {
          const std::lock_guard lock(mutex);
          value.store(1, relaxed);
          value.store(0, relaxed);
          new (&value) std::atomic<int>(0);
        }
      },
      [&] {
        const std::lock_guard lock(mutex);
        assert(value.load(relaxed) == 0);
      });
}

void two_sizes() {
  alignas(8) std::array<std::uint32_t, 2> halves{};
  auto* whole = reinterpret_cast<std::uint64_t*>(halves.data());
  together(
      [&] {
        __atomic_store_n(&halves[1], 1, __ATOMIC_RELAXED);
        __atomic_store_n(whole, std::uint64_t{2} << 32, __ATOMIC_RELAXED);
      },
      [&] {
        if (__atomic_load_n(whole, __ATOMIC_RELAXED) >> 32 == 2)
          assert(__atomic_load_n(&halves[1], __ATOMIC_RELAXED) == 2);
      });
}

void atomic_wait() {
  std::atomic<int> turn{0};
  const auto player = [&](int own) {
    return [&, own] {
      for (int round = own; round < 4; round += 2) {
        for (int seen = 0; (seen = turn.load(acquire)) != round;) turn.wait(seen, acquire);
        turn.store(round + 1, release);
        turn.notify_all();
      }
    };
  };
  together(player(0), player(1));
}

/// The signaller makes no system call unless it sees a sleeper.
void futex_event(void (*signal)(std::atomic<int>& word)) {
  std::atomic<int> word{0};
  std::atomic<int> sleepers{0};
  together(
      [&] {
        ++sleepers;
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, nullptr);
      },
      [&] {
        signal(word);
        if (sleepers.load(relaxed) != 0) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
      });
}

void store_and_fence(std::atomic<int>& word) {
  word.store(1, release);
  full_fence();
}

/// One thread stores, and another notifies.
void notified_later() {
  std::atomic<int> word{0};
  together([&] { word.wait(0, acquire); },
           [&] {
             std::thread([&] { word.store(1, release); }).join();
             word.notify_all();
           });
}

void latch() {
  std::latch both(2);
  together([&] { both.arrive_and_wait(); }, [&] { both.arrive_and_wait(); });
}

void shared_pointers() {
  auto first = std::make_shared<int>(1);
  auto second = first;
  const std::weak_ptr<int> watcher = first;
  together([&] { first.reset(); }, [&] { second.reset(); },
           [&] {
             if (const auto held = watcher.lock()) assert(*held == 1);
           });
  assert(watcher.expired());
}

}  // namespace

Cases cases() {
  return {
      {"weak_store_buffering", [] { store_buffering([] {}, [] {}); }},
      {"weak_one_fence", [] { store_buffering(full_fence, [] {}); }},
      {"weak_message", [] { pass_value(1, relaxed, acquire); }},
      {"weak_wide_message",
       [] {
         pass_value(Wide{1, 2, 3}, release, relaxed);
       }},
      {"weak_overwritten_store", overwritten_store},
      {"weak_lost_increment", lost_increment},
      {"weak_futex", [] { futex_event([](auto& word) { word.store(1, release); }); }},
      {"fenced_futex", [] { futex_event(store_and_fence); }},
      {"notified_later", notified_later},
      {"latch", latch},
      {"two_fences", [] { store_buffering(full_fence, full_fence); }},
      {"asymmetric_fence",
       [] { store_buffering([] {}, [] { syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0); }); }},
      {"message",
       [] {
         pass_value(Wide{1, 2, 3}, release, acquire);
       }},
      {"made_again", made_again},
      {"two_sizes", two_sizes},
      {"atomic_wait", atomic_wait},
      {"shared_pointers", shared_pointers},
  };
}
