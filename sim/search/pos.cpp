#include "search/pos.hpp"

#include <bit>

#include "kernel/operation.hpp"

namespace heddle::detail {

void Pos::begin_run() {
  for (const Entry& entry : heap_) {
    contests_[entry.object].leader = nullptr;
    contests_[entry.object].rivals.clear();
  }
  heap_.clear();
}

// -log2 of a uniform number, to within 0.01 and in integers, so that every machine agrees.
std::uint64_t Pos::exponential() {
  const std::uint64_t bits = rng_.next() | 1;
  const int zeros = std::countl_zero(bits);
  constexpr std::uint64_t one = std::uint64_t{1} << 30;
  const std::uint64_t fraction = (bits << zeros << 1) >> 34;
  const std::uint64_t log = fraction + (fraction * (one - fraction) >> 30) * 11 / 32;
  return static_cast<std::uint64_t>(zeros + 1) * one - log;
}

[[gnu::flatten]] void Pos::on_ready(TaskState& task) {
  // Tasks do not race over the clock.
  const std::uint32_t object = task.object_id == clock_id ? task.self.id : task.object_id;
  if (object >= contests_.size()) contests_.resize(object + 1);
  Contest& contest = contests_[object];
  const Entry entry{exponential(), object};
  if (contest.leader == nullptr) {
    contest.slot = static_cast<std::uint32_t>(heap_.size());
    heap_.emplace_back();
  } else if (entry.priority < heap_[contest.slot].priority) {
    contest.rivals.push_back(contest.leader);
  } else {
    contest.rivals.push_back(&task);
    return;
  }
  contest.leader = &task;
  raise(contest.slot, entry);
}

[[gnu::flatten]] TaskState* Pos::pick_task() {
  const std::uint32_t object = heap_.front().object;
  Contest& contest = contests_[object];
  TaskState* task = std::exchange(contest.leader, nullptr);
  if (const std::size_t rivals = contest.rivals.size(); rivals != 0) {
    contest.leader = std::exchange(contest.rivals[rng_.below(rivals)], contest.rivals.back());
    contest.rivals.pop_back();
    sink_from_top({exponential() / rivals, object});
  } else {
    const Entry last = heap_.back();
    heap_.pop_back();
    if (!heap_.empty()) sink_from_top(last);
  }
  return task;
}

void Pos::put(std::size_t slot, Entry entry) {
  heap_[slot] = entry;
  contests_[entry.object].slot = static_cast<std::uint32_t>(slot);
}

void Pos::raise(std::size_t slot, Entry entry) {
  for (; slot != 0 && entry.priority < heap_[(slot - 1) / 2].priority; slot = (slot - 1) / 2) {
    put(slot, heap_[(slot - 1) / 2]);
  }
  put(slot, entry);
}

void Pos::sink_from_top(Entry entry) {
  std::size_t slot = 0;
  for (std::size_t child = 1; child < heap_.size(); slot = child, child = 2 * child + 1) {
    child += child + 1 < heap_.size() && heap_[child + 1].priority < heap_[child].priority ? 1 : 0;
    if (heap_[child].priority >= entry.priority) break;
    put(slot, heap_[child]);
  }
  put(slot, entry);
}

}  // namespace heddle::detail
