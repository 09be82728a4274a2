// The owner and a thief of a work-stealing deque each move their own end with an acq_rel exchange
// and then read the other's. Both can see the old end and take the same job.
// expect: assert
#include <atomic>
#include <cassert>
#include <mutex>
#include <optional>
#include <thread>

using enum std::memory_order;

constexpr int job_count = 3;

class Deque {
  std::atomic<int> head{0}, tail{0};
  std::atomic<int> slots[job_count]{};
  std::mutex dispute;  // Taken by every thief, and by the owner when the ends have crossed.

  static void move_end(std::atomic<int>& end, int to) {
    end.exchange(to, acq_rel);
#ifdef FIXED
    std::atomic_thread_fence(seq_cst);
#endif
  }

 public:
  void push(int job) {
    const int at = tail.load(relaxed);
    slots[at].store(job, relaxed);
    tail.store(at + 1, release);
  }
  std::optional<int> pop() {
    const int at = tail.load(relaxed) - 1;
    move_end(tail, at);
    if (head.load(acquire) <= at) return slots[at].load(relaxed);
    std::lock_guard lock(dispute);
    if (head.load(relaxed) <= at) return slots[at].load(relaxed);
    tail.store(at + 1, release);
    return std::nullopt;
  }
  std::optional<int> steal() {
    std::lock_guard lock(dispute);
    const int at = head.load(relaxed);
    move_end(head, at + 1);
    if (at < tail.load(acquire)) return slots[at].load(relaxed);
    head.store(at, release);
    return std::nullopt;
  }
};

int main() {
  Deque deque;
  std::atomic<int> runs[job_count]{};
  for (int job = 0; job < job_count; ++job) deque.push(job);
  std::thread thief([&] {
    while (const auto job = deque.steal()) runs[*job].fetch_add(1, relaxed);
  });
  while (const auto job = deque.pop()) runs[*job].fetch_add(1, relaxed);
  thief.join();
  for (auto& count : runs) assert(count.load(relaxed) == 1);
}
