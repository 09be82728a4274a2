#include "strategies/profile.hpp"

#include <algorithm>
#include <string_view>

namespace heddle::detail {

std::uint64_t role_of(const TaskState& task) {
  const std::string_view name = task.name;
  return derive(task.body.code, std::hash<std::string_view>()(
                                    name.substr(0, name.find_last_not_of("0123456789") + 1)));
}

void Profiler::add_step(const TaskState& task, bool contended) {
  const PendingStep& step = task.pending;
  ++profile_.steps;
  profile_.contended_steps += contended ? 1 : 0;
  if (step.op == Op::start) {
    const auto [role, added] = role_index_.try_emplace(role_of(task), profile_.roles.size());
    if (added) profile_.roles.push_back({role->first});
    if (task.id >= role_by_task_.size()) role_by_task_.resize(task.id + 1);
    role_by_task_[task.id] = role->second;
    profile_.task_ids[task.key] = task.id;
  }
  Profile::Role& role = profile_.roles[role_by_task_[task.id]];
  role.most_steps = std::max(role.most_steps, task.steps + 1);
  if (!is_access(step.op)) return;

  if (step.object_id >= objects_.size()) objects_.resize(step.object_id + 1);
  UsedObject& object = objects_[step.object_id];
  object.key = key_of(*step.object);
  object.accesses.push_back(task.id);
  object.written |= traits(step.op).writes;
  const std::uint64_t point = derive(role.key + static_cast<std::uint64_t>(step.op), object.key);
  if (seen_access_points_.insert(point).second)
    access_points_.push_back({{role.key, object.key, step.op}, step.object_id});
}

Profile Profiler::finish() {
  profile_.task_count = static_cast<TaskId>(role_by_task_.size());
  std::vector<bool> shared;
  for (UsedObject& object : objects_) {
    shared.push_back(object.written &&
                     std::ranges::adjacent_find(object.accesses, std::not_equal_to()) !=
                         object.accesses.end());
    if (shared.back()) profile_.objects.push_back({object.key, std::move(object.accesses)});
  }
  for (const auto& [point, object] : access_points_) {
    if (shared[object]) profile_.access_points.push_back(point);
  }
  return std::move(profile_);
}

}  // namespace heddle::detail
