// A lookup holds the lock throughout but reads the clock twice, once to test for the key
// and once to fetch it. An entry that expires between the two is present and then missing.
// expect: assert
#include <cassert>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class TtlCache {
  struct Entry {
    int value;
    Clock::time_point expires;
  };
  std::mutex mutex;
  std::map<int, Entry> entries;

  const Entry* find(int key, Clock::time_point now) const {
    auto it = entries.find(key);
    return it != entries.end() && now < it->second.expires ? &it->second : nullptr;
  }
  int at(int key, Clock::time_point now) const {
    const Entry* entry = find(key, now);
    assert(entry != nullptr);
    return entry->value;
  }

 public:
  void put(int key, int value) {
    std::lock_guard lock(mutex);
    entries[key] = {value, Clock::now() + 3ms};
  }
  int get_or(int key, int fallback) {
    std::lock_guard lock(mutex);
    auto now = Clock::now();
    if (!find(key, now)) return fallback;
#ifndef FIXED
    now = Clock::now();
#endif
    return at(key, now);
  }
};

int main() {
  TtlCache cache;
  std::jthread writer([&] { cache.put(1, 10); });
  for (int i = 0; i < 4; ++i) {
    int value = cache.get_or(1, 0);
    assert(value == 0 || value == 10);
    std::this_thread::sleep_for(1ms);
  }
}
