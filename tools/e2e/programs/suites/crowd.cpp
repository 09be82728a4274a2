// It fails at once, but with so many threads that shrinking takes seconds.
#undef NDEBUG
#include <atomic>
#include <cassert>
#include <thread>
#include <vector>

int main() {
  constexpr int size = 400;
  std::atomic<int> total{0};
  std::vector<std::thread> threads;
  threads.reserve(size);
  for (int index = 0; index < size; ++index) threads.emplace_back([&] { total = total + 1; });
  for (std::thread& thread : threads) thread.join();
  assert(total > size - 20);
}
