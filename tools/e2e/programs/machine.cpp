// What a program may learn of its machine, or do to it.
#include <gnu/libc-version.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timex.h>
#include <unistd.h>
#include <x86intrin.h>

#include <atomic>
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <future>
#include <random>

#include "cases.hpp"

namespace {

using std::chrono::steady_clock;
using std::chrono::system_clock;

/// Takes steps that depend on `value`, and then fails. So a trace replays only if it is the same.
void fail_by(std::uint64_t value) {
  std::atomic<int> bits[2]{};
  for (; value != 0; value /= 2) ++bits[value % 2];
  std::abort();
}

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

void cpus() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  const int count = CPU_COUNT(&set);
  assert(std::thread::hardware_concurrency() == static_cast<unsigned>(count));
  assert(sysconf(_SC_NPROCESSORS_CONF) == count && sched_getcpu() < count);
  std::printf("%d processors\n", count);
  fail_by(count);
}

void addresses() {
  const auto map = [](std::size_t size) {
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  };
  std::atomic<std::uint64_t> sum =
      number_of(map(4096)) + number_of(mremap(map(1 << 22), 1 << 22, 1 << 24, MREMAP_MAYMOVE));
  const auto add_own_stack = [&] { sum += number_of(__builtin_frame_address(0)); };
  together(add_own_stack, add_own_stack, add_own_stack, add_own_stack, add_own_stack,
           add_own_stack);
  fail_by(sum);
}

void stack_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  pthread_attr_t attributes;
  std::size_t size = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  fail_by(limit.rlim_cur + size + number_of(gnu_get_libc_version()));
}

void time_stamp_counter() {
  // The program's own handler must get the faults, and not the readings.
  static sigjmp_buf recovered;
  std::signal(SIGSEGV, [](int) { siglongjmp(recovered, 1); });
  void* page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sigsetjmp(recovered, 1) == 0) *static_cast<volatile char*>(page) = 1;
  unsigned processor = 0;
  const std::uint64_t before = __rdtsc();
  std::this_thread::sleep_for(1s);
  const std::uint64_t after = __rdtscp(&processor);
  assert(after - before > 1'000'000'000);
  fail_by(after);
}

void entropy() {
  std::uint64_t bytes = 0;
  arc4random_buf(&bytes, sizeof bytes);
  fail_by(bytes + arc4random() + arc4random_uniform(1000) + std::random_device()());
}

/// Only ever run this without the privilege to set the real clock.
void sets_clock() {
  const auto began = steady_clock::now();
  std::mutex mutex;
  std::condition_variable never_notified;
  auto waiter = std::async(std::launch::async, [&, end = system_clock::now() + 1h] {
    std::unique_lock lock(mutex);
    never_notified.wait_until(lock, end, [] { return false; });
  });
  const auto reads = [](std::time_t expected) {
    return std::abs(std::time(nullptr) - expected) <= 1;
  };
  const timespec later{std::time(nullptr) + 7200, 0};
  assert(clock_settime(CLOCK_REALTIME, &later) == 0 && reads(later.tv_sec));
  waiter.get();
  const timeval earlier{1'000'000'000, 0};
  assert(settimeofday(&earlier, nullptr) == 0 && reads(earlier.tv_sec));
  timex shift{};
  shift.modes = ADJ_SETOFFSET;
  shift.time.tv_sec = 100;
  assert(adjtimex(&shift) == TIME_OK && reads(earlier.tv_sec + 100));
  assert(syscall(SYS_clock_settime, CLOCK_REALTIME, &later) == 0 && reads(later.tv_sec));
  assert(clock_settime(CLOCK_MONOTONIC, &later) == -1 && steady_clock::now() - began < 1s);
}

void long_poll() {
  const auto began = steady_clock::now();
  assert(poll(nullptr, 0, 7'200'000) == 0 && steady_clock::now() - began >= 2h);
}

}  // namespace

Cases cases() {
  return {{"cpus", cpus},
          {"addresses", addresses},
          {"stack_limit", stack_limit},
          {"time_stamp_counter", time_stamp_counter},
          {"entropy", entropy},
          {"sets_clock", sets_clock},
          {"long_poll", long_poll}};
}
