// An idle worker decides to retire, but takes itself off the books only later. A job
// submitted in between sees a live worker, starts no new one, and is never run.
// expect: deadlock
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>
using namespace std::chrono_literals;

class ElasticPool {  // has one worker or none
  std::mutex mutex;
  std::condition_variable wake;
  std::queue<std::packaged_task<void()>> jobs;
  bool has_worker = false;
  std::vector<std::jthread> threads;

  std::packaged_task<void()> next_job() {
    std::unique_lock lock(mutex);
    if (!wake.wait_for(lock, 3ms, [&] { return !jobs.empty(); })) {
#ifdef FIXED
      has_worker = false;
#endif
      return {};
    }
    auto job = std::move(jobs.front());
    jobs.pop();
    return job;
  }
  void work() {
    for (auto job = next_job(); job.valid(); job = next_job()) job();
#ifndef FIXED
    std::lock_guard lock(mutex);
    has_worker = false;
#endif
  }

 public:
  std::future<void> submit(void (*function)()) {
    std::lock_guard lock(mutex);
    std::future<void> result = jobs.emplace(function).get_future();
    if (!has_worker) threads.emplace_back([this] { work(); });
    has_worker = true;
    wake.notify_one();
    return result;
  }
};

int main() {
  ElasticPool pool;
  pool.submit([] {}).get();
  std::this_thread::sleep_for(3ms);
  pool.submit([] {}).get();
}
