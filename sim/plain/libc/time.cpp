// Clocks, sleeps and entropy.
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "kernel/choosing.hpp"
#include "kernel/waiting.hpp"
#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

void fill_with_entropy(const Call& call, void* buffer, std::size_t size) {
  // One choice seeds a stream: a shrunk choice for each number would be 0 for ever, and a
  // distribution that rejects 0 would never return.
  std::optional<Rng>& entropy = call->entropy;
  if (!entropy) entropy.emplace(choose_value(call->run, ChoiceKind::draw_seed, UINT64_MAX));
  for (std::byte& byte : std::span(static_cast<std::byte*>(buffer), size))
    byte = static_cast<std::byte>(entropy->next());
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(clock_gettime)(clock, time);
  const Nanos now = heddle::Clock::now().time_since_epoch().count() - epoch_of(call->run, clock);
  *time = {now / second, now % second};
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

std::time_t time(std::time_t* result) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return result != nullptr ? *result = now.tv_sec : now.tv_sec;
}

std::clock_t clock() noexcept {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return nanos_of(now) / (second / CLOCKS_PER_SEC);
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  const Call call;
  if (!call) return HEDDLE_REAL(clock_nanosleep)(clock, flags, time, left);
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= second) return EINVAL;
  Execution& run = call->run;
  sleep_until(run, (flags & TIMER_ABSTIME) != 0 ? virtual_time(run, clock, *time)
                                                : saturating_add(run.now(), nanos_of(*time)));
  return 0;
}

int nanosleep(const timespec* span, timespec* left) {
  return through_errno(clock_nanosleep(CLOCK_MONOTONIC, 0, span, left));
}

int usleep(useconds_t microseconds) {
  const timespec span{microseconds / 1'000'000, microseconds % 1'000'000 * Nanos{1000}};
  return nanosleep(&span, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec span{seconds, 0};
  return nanosleep(&span, &span) == 0 ? 0 : static_cast<unsigned>(span.tv_sec);
}

ssize_t getrandom(void* buffer, std::size_t size, unsigned flags) {
  const Call call;
  if (!call) return HEDDLE_REAL(getrandom)(buffer, size, flags);
  fill_with_entropy(call, buffer, size);
  return static_cast<ssize_t>(size);
}

int getentropy(void* buffer, std::size_t size) { return getrandom(buffer, size, 0) >= 0 ? 0 : -1; }

unsigned random_device_value(void* device) asm("_ZNSt13random_device9_M_getvalEv");
unsigned random_device_value(void* device) {
  const Call call;
  if (!call)
    return HEDDLE_REAL_NAMED(random_device_value, "_ZNSt13random_device9_M_getvalEv")(device);
  unsigned value = 0;
  fill_with_entropy(call, &value, sizeof value);
  return value;
}

}  // extern "C"
