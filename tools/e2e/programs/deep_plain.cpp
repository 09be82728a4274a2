// A door opens only if three guards take its lock in one long order. The state is a plain number,
// and nothing tells the search about it.
#undef NDEBUG
#include <array>
#include <cassert>
#include <mutex>
#include <thread>
#include <vector>

namespace {

constexpr std::array code{0, 1, 2, 2, 1, 0, 1, 0, 2, 0, 2, 1, 1, 2, 0, 2, 1, 0};
std::mutex mutex;
int turns = 0;
int right = 0;

void guard(int self) {
  for (int turn = 0; turn < 6; ++turn) {
    const std::lock_guard lock(mutex);
    if (code.at(turns++) == self && right + 1 == turns) ++right;
  }
}

}  // namespace

int main() {
  std::vector<std::thread> guards;
  guards.reserve(3);
  for (int self = 0; self < 3; ++self) guards.emplace_back(guard, self);
  for (std::thread& each : guards) each.join();
  assert(right < 18);
}
