// A one-entry cache is guarded by a sequence lock that has no fences. A reader can take the key of
// one filling and the value of the next, and still find the sequence unchanged.
// expect: assert
#include <atomic>
#include <cassert>
#include <optional>
#include <thread>

using enum std::memory_order;

class Cache {
  std::atomic<unsigned> sequence{0};  // Odd while the entry is being filled.
  std::atomic<int> key{0};
  std::atomic<int> value{0};

 public:
  std::optional<int> find(int wanted) {
    const unsigned before = sequence.load(acquire);
    if (before % 2 != 0) return std::nullopt;
    const int found_key = key.load(relaxed);
    const int found_value = value.load(relaxed);
#ifdef FIXED
    std::atomic_thread_fence(acquire);
#endif
    if (sequence.load(acquire) != before || found_key != wanted) return std::nullopt;
    return found_value;
  }
  void fill(int new_key, int new_value) {
    unsigned before = sequence.load(relaxed);
    if (before % 2 != 0 || !sequence.compare_exchange_strong(before, before + 1)) return;
#ifdef FIXED
    std::atomic_thread_fence(release);
#endif
    key.store(new_key, relaxed);
    value.store(new_value, relaxed);
    sequence.store(before + 2);
  }
};

int compute(int key) { return key * 100; }

int look_up(Cache& cache, int key) {
  if (const auto hit = cache.find(key)) return *hit;
  const int value = compute(key);
  cache.fill(key, value);
  return value;
}

int main() {
  Cache cache;
  look_up(cache, 1);
  const auto client = [&](int key) {
    for (int i = 0; i < 2; ++i) assert(look_up(cache, key) == compute(key));
  };
  std::thread first(client, 1), second(client, 2);
  first.join();
  second.join();
}
