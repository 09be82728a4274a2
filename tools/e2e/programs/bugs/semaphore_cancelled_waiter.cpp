// A semaphore wakes one waiter per release. If that waiter is cancelled before it runs,
// it leaves without passing the wake-up on, and the next one sleeps beside a free permit.
// expect: deadlock
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
using namespace std::chrono_literals;

class Semaphore {
  struct Waiter {
    std::condition_variable_any wake;
    bool chosen = false;
  };
  std::mutex mutex;
  std::list<Waiter*> waiters;
  int permits = 0;

  void wake_next() {
    if (waiters.empty()) return;
    waiters.front()->chosen = true;
    waiters.front()->wake.notify_one();
    waiters.pop_front();
  }

 public:
  bool acquire(std::stop_token stop) {
    std::unique_lock lock(mutex);
    while (permits == 0) {
      Waiter self;
      waiters.push_back(&self);
      self.wake.wait(lock, stop, [&] { return self.chosen; });
      if (stop.stop_requested()) {
        waiters.remove(&self);
#ifdef FIXED
        if (self.chosen) wake_next();
#endif
        return false;
      }
    }
    --permits;
    return true;
  }
  void release() {
    std::lock_guard lock(mutex);
    ++permits;
    wake_next();
  }
};

int main() {
  Semaphore slots;  // main starts out holding the only permit
  auto job = [&](std::stop_token stop) {
    if (slots.acquire(stop)) slots.release();
  };
  std::jthread impatient(job);
  std::jthread patient(job);
  std::this_thread::sleep_for(1ms);
  slots.release();
  std::this_thread::sleep_for(2ms);
  impatient.request_stop();
  patient.join();
}
