// A publisher locks the store and then the registry of per-thread caches. An exiting thread
// locks them the other way round, but only if its cache holds a snapshot's last reference.
// expect: deadlock
#include <atomic>
#include <cassert>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

struct Snapshot {
  std::atomic<int> references{1};
  bool retired = false;  // guarded by store_mutex
};
struct ThreadCache;

std::mutex store_mutex, registry_mutex;
Snapshot first, second;
Snapshot* current = &first;
std::set<ThreadCache*> registry;

struct ThreadCache {
  Snapshot* held = nullptr;  // guarded by registry_mutex
  ~ThreadCache() {
    std::lock_guard registry_lock(registry_mutex);
    registry.erase(this);
    if (held && --held->references == 0) {
      std::lock_guard store_lock(store_mutex);
      held->retired = true;
    }
  }
};

void cache_current() {
  thread_local ThreadCache cache;
  std::lock_guard store_lock(store_mutex);
  std::lock_guard registry_lock(registry_mutex);
  registry.insert(&cache);
  cache.held = current;
  ++current->references;
}

void drop(Snapshot* snapshot) {  // the caller holds store_mutex
  if (snapshot && --snapshot->references == 0) snapshot->retired = true;
}

void publish(Snapshot* next) {
  std::lock_guard store_lock(store_mutex);
  Snapshot* old = std::exchange(current, next);
#ifndef FIXED
  drop(old);
#endif
  std::lock_guard registry_lock(registry_mutex);
  for (ThreadCache* cache : registry) drop(std::exchange(cache->held, nullptr));
#ifdef FIXED
  drop(old);
#endif
}

int main() {
  std::thread reader(cache_current);
  publish(&second);
  reader.join();
  assert(first.retired && !second.retired);
}
