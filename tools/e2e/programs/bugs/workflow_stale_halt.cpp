// A caller sends input and waits for the engine's next halt. That halt may belong to the
// batch already under way, so the caller returns before its own input has been handled.
// expect: assert
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <thread>

std::atomic<int> outputs{0};

class Engine {
  std::mutex mutex;
  std::condition_variable_any changed;
  int sent = 0, handled = 0, halts = 0;
  std::jthread loop{[this](std::stop_token stop) { run(stop); }};

  void run(std::stop_token stop) {
    std::unique_lock lock(mutex);
    while (changed.wait(lock, stop, [&] { return handled < sent; })) {
      int batch = sent - handled;
      lock.unlock();
      outputs += batch;  // the superstep: one output for each input
      lock.lock();
      handled += batch;
      ++halts;
      changed.notify_all();
    }
  }

 public:
  void send() {
    std::lock_guard lock(mutex);
    ++sent;
    changed.notify_all();
  }
  void send_and_wait() {
    std::unique_lock lock(mutex);
    ++sent;
    changed.notify_all();
#ifdef FIXED
    changed.wait(lock, [this, ticket = sent] { return handled >= ticket; });
#else
    changed.wait(lock, [this, before = halts] { return halts > before; });
#endif
  }
};

int main() {
  Engine engine;
  engine.send();
  engine.send_and_wait();
  assert(outputs == 2);
}
