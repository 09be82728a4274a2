// A session is counted under its lock, but one reader forgets to take that.
#include <memory>
#include <mutex>
#include <thread>

struct Session {
  void record() {
    const std::lock_guard lock(mutex);
    ++requests;
  }
  [[nodiscard]] bool is_idle() const { return requests == 0; }

  std::mutex mutex;
  int requests = 0;
};

int main() {
  const auto session = std::make_unique<Session>();
  std::thread worker([&] { session->record(); });
  const bool was_idle = session->is_idle();
  worker.join();
  return was_idle && session->is_idle() ? 1 : 0;
}
