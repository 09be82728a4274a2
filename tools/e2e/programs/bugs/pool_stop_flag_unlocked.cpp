// A pool's destructor sets an atomic stop flag without taking the queue's mutex. A worker
// that has tested the flag but is not yet asleep misses the notification and is never joined.
// expect: deadlock
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

class Pool {
  std::mutex mutex;
  std::condition_variable wake;
  std::queue<std::function<void()>> jobs;
  std::atomic<bool> stopping{false};
  std::vector<std::thread> workers;

  void work() {
    std::unique_lock lock(mutex);
    for (;;) {
      while (jobs.empty() && !stopping) wake.wait(lock);
      if (jobs.empty()) return;
      auto job = std::move(jobs.front());
      jobs.pop();
      lock.unlock();
      job();
      lock.lock();
    }
  }

 public:
  explicit Pool(int size) {
    while (size-- > 0) workers.emplace_back([this] { work(); });
  }
  ~Pool() {
    {
#ifdef FIXED
      std::lock_guard lock(mutex);
#endif
      stopping = true;
    }
    wake.notify_all();
    for (auto& worker : workers) worker.join();
  }
  void submit(std::function<void()> job) {
    std::lock_guard lock(mutex);
    jobs.push(std::move(job));
    wake.notify_one();
  }
};

int main() {
  std::atomic<int> done{0};
  {
    Pool pool(2);
    for (int i = 0; i < 2; ++i) pool.submit([&] { ++done; });
  }
  assert(done == 2);
}
