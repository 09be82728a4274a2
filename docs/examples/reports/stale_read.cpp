// A flag is set with an order that publishes nothing.
#include <atomic>
#include <cassert>
#include <thread>

struct Quote {
  std::atomic<int> price{0};
  std::atomic<bool> is_ready{false};
} quote;

int main() {
  std::thread writer([] {
    quote.price.store(42, std::memory_order_relaxed);
    quote.is_ready.store(true, std::memory_order_relaxed);
  });
  if (quote.is_ready.load(std::memory_order_acquire))
    assert(quote.price.load(std::memory_order_relaxed) == 42);
  writer.join();
}
