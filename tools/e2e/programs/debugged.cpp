// A program to look at in gdb.
#include <atomic>
#include <mutex>
#include <thread>

std::mutex till;
std::atomic<int> takings{0};

void pay(int amount) {
  const std::lock_guard lock(till);  // The lock.
  takings += amount;
}

int main() {
  std::unique_lock lock(till);
  std::thread customer([] { pay(42); });
  std::this_thread::sleep_for(std::chrono::seconds(1));  // The nap.
  lock.unlock();
  customer.join();
  return 1;
}
