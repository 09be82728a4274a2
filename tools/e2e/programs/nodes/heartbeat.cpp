// A heartbeat that waits for a time on the wall clock falls silent when that clock is set back.
// With the argument "steady" it waits on the steady clock, and only logs the other.
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;

namespace {

std::mutex mutex;
std::condition_variable changed;
int beats = 0;

template <class Clock>
void beat() {
  std::unique_lock lock(mutex);
  for (; beats < 10; ++beats) {
    changed.wait_until(lock, Clock::now() + 5ms, [] { return false; });
    (void)std::chrono::system_clock::now();
  }
  changed.notify_all();
}

}  // namespace

int main(int count, char** /*words*/) {
  const std::jthread heart(count > 1 ? beat<std::chrono::steady_clock>
                                     : beat<std::chrono::system_clock>);
  std::unique_lock lock(mutex);
  const bool is_alive = changed.wait_for(lock, 2s, [] { return beats == 10; });
  assert(is_alive);
}
