#include "strategies/surw.hpp"

#include <utility>

namespace heddle::detail {

void Surw::begin_run(const Profile& profile) {
  profile_ = &profile;
  urn_.clear();
  pilot_id_of_.clear();
  held_.clear();
  free_.clear();
  pilot_tasks_.assign(profile.task_count, {});
  if (const auto& objects = profile.objects; !objects.empty()) {
    // Busy objects get more of the runs, but no object goes without.
    const auto* object = &objects[rng_.below(objects.size())];
    const auto& other = objects[rng_.below(objects.size())];
    if (rng_.below(object->accesses.size() + other.accesses.size()) < other.accesses.size())
      object = &other;
    object_ = object->key;
    for (const TaskId pilot_id : object->accesses) add_ticket(pilot_id);
  }
  draw_next();
}

void Surw::add_ticket(TaskId pilot_id) {
  urn_.push_back(pilot_id);
  std::swap(urn_[rng_.below(urn_.size())], urn_.back());
}

void Surw::draw_next() {
  while (!urn_.empty()) {
    next_ = urn_.back();
    urn_.pop_back();
    if (pilot_tasks_[next_].overdue != 0) {
      --pilot_tasks_[next_].overdue;
      continue;
    }
    drawn_ = true;
    if (pilot_tasks_[next_].held != nullptr) release(next_);
    return;
  }
  drawn_ = false;
  while (!held_.empty()) release(held_.back());
}

void Surw::release(TaskId pilot_id) {
  const std::uint32_t slot = pilot_tasks_[pilot_id].slot;
  held_[slot] = held_.back();
  pilot_tasks_[held_[slot]].slot = slot;
  held_.pop_back();
  free_.add(*std::exchange(pilot_tasks_[pilot_id].held, nullptr));
}

bool Surw::competes(const TaskState& task) const {
  return drawn_ && is_access(task.pending.op) && key_of(*task.pending.object) == object_ &&
         pilot_id_of_[task.id] < pilot_tasks_.size();
}

void Surw::on_ready(TaskState& task) {
  if (task.id >= pilot_id_of_.size()) pilot_id_of_.push_back(profile_->id_of(task.key));
  const TaskId pilot_id = pilot_id_of_[task.id];
  if (!competes(task) || pilot_id == next_) {
    free_.add(task);
    return;
  }
  pilot_tasks_[pilot_id].held = &task;
  pilot_tasks_[pilot_id].slot = static_cast<std::uint32_t>(held_.size());
  held_.push_back(pilot_id);
}

TaskState* Surw::pick_task(bool all_runnable) {
  if (free_.empty()) release(held_[rng_.below(held_.size())]);
  TaskState* task = free_.take(all_runnable);
  if (task->runnable()) count_access(*task);
  return task;
}

bool Surw::on_lone_step(TaskState& task) {
  count_access(task);
  return true;
}

void Surw::count_access(const TaskState& task) {
  if (!competes(task)) return;
  if (pilot_id_of_[task.id] != next_) {
    // The task that was drawn is blocked or gone. It may have a later turn.
    ++pilot_tasks_[pilot_id_of_[task.id]].overdue;
    add_ticket(next_);
  }
  draw_next();
}

}  // namespace heddle::detail
