// A background refresh reads the source, the source changes and the entry is invalidated,
// and then the refresh stores what it read: the cache serves the old value from then on.
// expect: assert
#include <atomic>
#include <cassert>
#include <future>
#include <mutex>
#include <optional>
#include <shared_mutex>

std::atomic<int> source{1};

class Cache {
  std::shared_mutex mutex;
  std::optional<int> entry;
  int invalidations = 0;

  int generation() {
    std::shared_lock lock(mutex);
    return invalidations;
  }

 public:
  int get() {
    std::shared_lock lock(mutex);
    return entry ? *entry : source.load();
  }
  void refresh() {
    [[maybe_unused]] int started_in = generation();
    int loaded = source.load();
    std::unique_lock lock(mutex);
#ifdef FIXED
    if (started_in != invalidations) return;
#endif
    entry = loaded;
  }
  void invalidate() {
    std::unique_lock lock(mutex);
    entry.reset();
    ++invalidations;
  }
};

int main() {
  Cache cache;
  auto refreshing = std::async(std::launch::async, [&] { cache.refresh(); });
  source = 2;
  cache.invalidate();
  refreshing.get();
  assert(cache.get() == 2);
}
