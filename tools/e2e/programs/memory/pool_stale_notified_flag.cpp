// A pool skips its wake-up when a plain atomic load says that one is already pending. The load can
// return a flag that the worker has since used up, so the new job is stranded.
// expect: deadlock
#include <semaphore.h>

#include <atomic>
#include <cassert>
#include <thread>

using enum std::memory_order;

struct Job {
  bool last = false;
  Job* next = nullptr;
};

class Pool {
  static constexpr unsigned pending = 1, asleep = 2;
  std::atomic<unsigned> state{0};  // Only ever changed by read-modify-write operations.
  std::atomic<Job*> inbox{nullptr};
  sem_t alarm, finished;

  void signal() {
#ifdef FIXED
    if (state.fetch_or(0, release) & pending) return;
#else
    if (state.load(relaxed) & pending) return;
#endif
    if (state.fetch_or(pending, release) == asleep) sem_post(&alarm);
  }
  void await_signal() {
    for (unsigned seen = state.load(relaxed);;) {
      const unsigned next = seen & pending ? 0 : asleep;
      if (!state.compare_exchange_strong(seen, next, acquire, relaxed)) continue;
      if (next == 0) return;
      sem_wait(&alarm);
      seen = state.load(relaxed);
    }
  }

 public:
  Pool() {
    sem_init(&alarm, 0, 0);
    sem_init(&finished, 0, 0);
  }
  void submit(Job& job) {
    job.next = inbox.load(relaxed);
    while (!inbox.compare_exchange_weak(job.next, &job, release, relaxed)) {
    }
    signal();
  }
  void await_one() { sem_wait(&finished); }
  void work() {
    for (;;) {
      await_signal();
      if (!inbox.load(relaxed)) continue;
      for (Job* job = inbox.exchange(nullptr, acquire); job; job = job->next) {
        if (job->last) return;
        sem_post(&finished);
      }
    }
  }
};

int main() {
  Pool pool;
  Job jobs[2], stop{.last = true};
  std::thread worker([&] { pool.work(); });
  for (Job& job : jobs) pool.submit(job);
  for (int i = 0; i < 2; ++i) pool.await_one();
  pool.submit(stop);
  worker.join();
}
