// An LRU lookup takes only the shared lock, although a hit moves the entry to the front.
// Two hits with no insertion between them rearrange the entries unsynchronised.
// expect: data_race
#include <chrono>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>
using namespace std::chrono_literals;

class LruCache {
  std::shared_mutex mutex;
  std::vector<std::pair<int, int>> entries;  // key and value, most recent first

  void promote(std::size_t index) {
    for (; index > 0; --index) std::swap(entries[index], entries[index - 1]);
  }

 public:
  void insert(int key, int value) {
    std::unique_lock lock(mutex);
    if (entries.size() == 3) entries.pop_back();
    entries.emplace_back(key, value);
    promote(entries.size() - 1);
  }
  std::optional<int> get(int key) {
#ifdef FIXED
    std::unique_lock lock(mutex);
#else
    std::shared_lock lock(mutex);
#endif
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].first != key) continue;
      promote(i);
      return entries.front().second;
    }
    return std::nullopt;
  }
};

int main() {
  LruCache cache;
  cache.insert(1, 10);
  cache.insert(2, 20);
  std::jthread early([&] { cache.get(1); });
  std::jthread late([&] {
    std::this_thread::sleep_for(6ms);
    cache.get(2);
  });
  std::this_thread::sleep_for(3ms);
  cache.insert(3, 30);
}
