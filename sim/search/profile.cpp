#include "search/profile.hpp"

#include <algorithm>
#include <string_view>

namespace heddle::detail {

std::uint64_t role_of(const TaskState& task) {
  const std::string_view name = task.name;
  return derive(task.code, std::hash<std::string_view>()(
                               name.substr(0, name.find_last_not_of("0123456789") + 1)));
}

void Profile::clear() {
  steps = contended_steps = 0;
  objects.clear();
  places.clear();
  roles.clear();
  ids_.clear();
  role_index_.clear();
  seen_places_.clear();
  object_by_place_.clear();
  role_by_task_.clear();
}

void Profile::add_step(const TaskState& task, bool contended) {
  ++steps;
  contended_steps += contended ? 1 : 0;
  if (task.op == Op::start) {
    const auto [role, added] = role_index_.try_emplace(role_of(task), roles.size());
    if (added) roles.push_back({role->first});
    if (task.id >= role_by_task_.size()) role_by_task_.resize(task.id + 1);
    role_by_task_[task.id] = role->second;
    ids_[task.key] = task.id;
  }
  Role& role = roles[role_by_task_[task.id]];
  role.most_steps = std::max(role.most_steps, task.steps + 1);
  if (!is_access(task.op)) return;

  if (task.object_id >= objects.size()) objects.resize(task.object_id + 1);
  Shared& object = objects[task.object_id];
  object.key = key_of(*task.object);
  object.accesses.push_back(task.id);
  object.written |= traits(task.op).writes;
  if (seen_places_.insert(derive(role.key + static_cast<std::uint64_t>(task.op), object.key))
          .second) {
    places.push_back({role.key, object.key, task.op});
    object_by_place_.push_back(task.object_id);
  }
}

void Profile::conclude() {
  for (Shared& object : objects) {
    object.written &=
        std::ranges::adjacent_find(object.accesses, std::not_equal_to()) != object.accesses.end();
  }
  std::size_t kept = 0;
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (objects[object_by_place_[index]].written) places[kept++] = places[index];
  }
  places.resize(kept);
  std::erase_if(objects, [](const Shared& object) { return !object.written; });
}

}  // namespace heddle::detail
