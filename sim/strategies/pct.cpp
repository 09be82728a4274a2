#include "strategies/pct.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace heddle::detail {
namespace {

/// First priorities have this bit, and lowered ones do not.
constexpr std::uint64_t high = std::uint64_t{1} << 63;

}  // namespace

void Pct::begin_run(const Profile& profile) {
  priorities_.clear();
  heap_.clear();
  newest_ = nullptr;
  contended_steps_ = 0;
  change_points_.clear();
  // Most bugs are shallow, and a change point too many seldom hides one.
  std::uint64_t changes = rng_.one_in(8) ? 0 : 1;
  while (changes != 0 && changes < 8 && !rng_.one_in(2)) ++changes;
  for (; changes != 0; --changes) change_points_.push_back(1 + rng_.up_to(profile.contended_steps));
  std::ranges::sort(change_points_, std::greater());
}

void Pct::on_ready(TaskState& task) {
  while (priorities_.size() <= task.id) priorities_.push_back(rng_.next() | high);
  if (TaskState* earlier = std::exchange(newest_, &task)) {
    heap_.push_back({priorities_[earlier->id], earlier});
    std::push_heap(heap_.begin(), heap_.end());
  }
}

TaskState* Pct::take_highest() {
  if (newest_ != nullptr && (heap_.empty() || priorities_[newest_->id] >= heap_.front().priority)) {
    return std::exchange(newest_, nullptr);
  }
  std::pop_heap(heap_.begin(), heap_.end());
  TaskState* task = heap_.back().task;
  heap_.pop_back();
  return task;
}

TaskState* Pct::pick_task(bool /*all_runnable*/) {
  TaskState* task = take_highest();
  if (change_points_.empty() || !task->runnable() || (heap_.empty() && newest_ == nullptr))
    return task;
  if (++contended_steps_ < change_points_.back()) return task;
  change_points_.pop_back();
  priorities_[task->id] = rng_.next() & ~high;
  on_ready(*task);
  return take_highest();
}

}  // namespace heddle::detail
