// A put hands its item straight to the waiting getter. If the getter has just timed out
// but has not yet withdrawn, it reports a timeout and the item is lost.
// expect: assert
#include <cassert>
#include <chrono>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
using namespace std::chrono_literals;

class Mailbox {  // many producers, one consumer
  std::mutex mutex;
  std::deque<int> items;
  std::optional<std::promise<int>> getter;

 public:
  void put(int item) {
    std::lock_guard lock(mutex);
    if (getter) {
      getter->set_value(item);
      getter.reset();
    } else {
      items.push_back(item);
    }
  }
  std::optional<int> get(std::chrono::milliseconds limits) {
    std::unique_lock lock(mutex);
    if (!items.empty()) {
      int item = items.front();
      items.pop_front();
      return item;
    }
    std::future<int> delivery = getter.emplace().get_future();
    lock.unlock();
    if (delivery.wait_for(limits) == std::future_status::ready) return delivery.get();
    lock.lock();
#ifdef FIXED
    if (!getter) return delivery.get();
#endif
    getter.reset();
    return std::nullopt;
  }
};

int main() {
  Mailbox mailbox;
  std::thread producer([&] {
    std::this_thread::sleep_for(3ms);
    mailbox.put(7);
  });
  std::optional<int> item = mailbox.get(3ms);
  producer.join();
  if (!item) item = mailbox.get(1ms);
  assert(item == 7);
}
