#include "search/surw.hpp"

#include <utility>

namespace heddle::detail {

void Surw::begin_run(const Profile& profile) {
  profile_ = &profile;
  urn_.clear();
  entrant_of_.clear();
  held_.clear();
  free_.clear();
  entrants_.assign(profile.task_count(), {});
  if (const auto& objects = profile.objects; !objects.empty()) {
    // Busy objects get more of the runs, but no object goes without.
    const auto* object = &objects[rng_.below(objects.size())];
    const auto& other = objects[rng_.below(objects.size())];
    if (rng_.below(object->accesses.size() + other.accesses.size()) < other.accesses.size())
      object = &other;
    object_ = object->key;
    for (const TaskId entrant : object->accesses) add_ticket(entrant);
  }
  hears_only = object_;
  draw_next();
}

void Surw::add_ticket(TaskId entrant) {
  urn_.push_back(entrant);
  std::swap(urn_[rng_.below(urn_.size())], urn_.back());
}

void Surw::prefetch_next() const {
  if (urn_.size() < 3) return;
  const auto upcoming = urn_.rbegin();
  __builtin_prefetch(&entrants_[upcoming[2]]);
  if (const TaskState* second = entrants_[upcoming[1]].held) second->prefetch_fields();
  if (const TaskState* first = entrants_[upcoming[0]].held) first->prefetch_stack();
}

void Surw::draw_next() {
  while (!urn_.empty()) {
    next_ = urn_.back();
    urn_.pop_back();
    if (entrants_[next_].overdue != 0) {
      --entrants_[next_].overdue;
      continue;
    }
    drawn_ = true;
    if (held_.size() > too_many_for_the_cache) prefetch_next();
    if (entrants_[next_].held != nullptr) release(next_);
    return;
  }
  drawn_ = false;
  while (!held_.empty()) release(held_.back());
}

void Surw::release(TaskId entrant) {
  const std::uint32_t slot = entrants_[entrant].slot;
  held_[slot] = held_.back();
  entrants_[held_[slot]].slot = slot;
  held_.pop_back();
  free_.add(*std::exchange(entrants_[entrant].held, nullptr));
}

bool Surw::competes(const TaskState& task) const {
  return drawn_ && is_access(task.op) && key_of(*task.object) == object_ &&
         entrant_of_[task.id] < entrants_.size();
}

[[gnu::flatten]] void Surw::on_ready(TaskState& task) {
  if (task.id >= entrant_of_.size()) entrant_of_.push_back(profile_->id_of(task.key));
  const TaskId entrant = entrant_of_[task.id];
  if (!competes(task) || entrant == next_) {
    free_.add(task);
    return;
  }
  entrants_[entrant].held = &task;
  entrants_[entrant].slot = static_cast<std::uint32_t>(held_.size());
  held_.push_back(entrant);
}

[[gnu::flatten]] TaskState* Surw::pick_task() {
  if (free_.empty()) release(held_[rng_.below(held_.size())]);
  TaskState* task = free_.take(all_can_move);
  if (task->can_move()) count_access(*task);
  return task;
}

void Surw::count_access(const TaskState& task) {
  if (!competes(task)) return;
  if (entrant_of_[task.id] != next_) {
    // The task that was drawn is blocked or gone. It may have a later turn.
    ++entrants_[entrant_of_[task.id]].overdue;
    add_ticket(next_);
  }
  draw_next();
}

}  // namespace heddle::detail
