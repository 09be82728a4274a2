// Removing a listener only sets a flag that the dispatcher tests before each call. A call
// that has passed the test still runs after removal has returned and its target is closed.
// expect: assert
#include <atomic>
#include <cassert>
#include <functional>
#include <latch>
#include <mutex>
#include <thread>
#include <utility>

class Listener {
  std::function<void(int)> callback;
  std::atomic<bool> removed{false};
#ifdef FIXED
  std::recursive_mutex calling;  // recursive, so that a callback may remove itself
#endif

 public:
  explicit Listener(std::function<void(int)> function) : callback(std::move(function)) {}
  void deliver(int event) {
#ifdef FIXED
    std::lock_guard lock(calling);
#endif
    if (!removed) callback(event);
  }
  void remove() {
#ifdef FIXED
    std::lock_guard lock(calling);
#endif
    removed = true;
  }
};

int main() {
  std::atomic<bool> view_open{true};
  Listener view([&](int) { assert(view_open); });
  Listener audit([](int) {});
  std::latch started(1);
  std::jthread dispatcher([&] {
    started.count_down();
    for (int event = 0; event < 2; ++event)
      for (Listener* listener : {&audit, &view}) listener->deliver(event);
  });
  started.wait();
  view.remove();
  view_open = false;
}
