// A receiver unregisters its stop callback while holding the mutex that the callback needs.
// If the callback has already begun on another thread, each waits for the other.
// expect: deadlock
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

class Handoff {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<int> item;

 public:
  void send(int value) {
    std::lock_guard lock(mutex);
    item = value;
    changed.notify_all();
  }
  std::optional<int> receive(std::stop_token stop) {
    bool cancelled = false;
    auto cancel = [&] {
      std::lock_guard lock(mutex);
      cancelled = true;
      changed.notify_all();
    };
    std::optional<std::stop_callback<decltype(cancel)>> on_stop(std::in_place, stop, cancel);
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return item || cancelled; });
    std::optional<int> result = std::exchange(item, std::nullopt);
#ifdef FIXED
    lock.unlock();
#endif
    on_stop.reset();
    return result;
  }
};

int main() {
  Handoff handoff;
  std::jthread receiver([&](std::stop_token stop) {
    std::optional<int> result = handoff.receive(stop);
    assert(result == 5);
  });
  handoff.send(5);
  receiver.request_stop();
}
