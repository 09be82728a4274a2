#include "strategies/pos.hpp"

#include <bit>

#include "kernel/operation.hpp"

namespace heddle::detail {

void Pos::begin_run() {
  for (const Entry& entry : heap_) {
    groups_[entry.object].best = nullptr;
    groups_[entry.object].others.clear();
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

void Pos::on_ready(TaskState& task) {
  // Tasks do not race over the clock.
  const std::uint32_t object =
      task.pending.object_id == clock_id ? task.self.id : task.pending.object_id;
  if (object >= groups_.size()) groups_.resize(object + 1);
  Group& group = groups_[object];
  const Entry entry{exponential(), object};
  if (group.best == nullptr) {
    group.slot = static_cast<std::uint32_t>(heap_.size());
    heap_.emplace_back();
  } else if (entry.priority < heap_[group.slot].priority) {
    group.others.push_back(group.best);
  } else {
    group.others.push_back(&task);
    return;
  }
  group.best = &task;
  raise(group.slot, entry);
}

TaskState* Pos::pick_task(bool /*all_runnable*/) {
  const std::uint32_t object = heap_.front().object;
  Group& group = groups_[object];
  TaskState* task = std::exchange(group.best, nullptr);
  if (const std::size_t others = group.others.size(); others != 0) {
    group.best = std::exchange(group.others[rng_.below(others)], group.others.back());
    group.others.pop_back();
    sink_from_top({exponential() / others, object});
  } else {
    const Entry last = heap_.back();
    heap_.pop_back();
    if (!heap_.empty()) sink_from_top(last);
  }
  return task;
}

void Pos::put(std::size_t slot, Entry entry) {
  heap_[slot] = entry;
  groups_[entry.object].slot = static_cast<std::uint32_t>(slot);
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
