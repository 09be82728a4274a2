#include "strategies/hold_back.hpp"

namespace heddle::detail {

void HoldBack::begin_run(const Profile& profile) {
  holds_.clear();
  roles_.clear();
  for (auto& tier : tiers_) tier.clear();
  for (std::uint64_t count = 1 + rng_.below(most_holds); count != 0; --count) {
    if (!profile.access_points.empty() && rng_.one_in(2)) {
      holds_.push_back({profile.access_points[rng_.below(profile.access_points.size())]});
      continue;
    }
    const Profile::Role& role = profile.roles[rng_.below(profile.roles.size())];
    holds_.push_back({.point = {role.key}, .by_step = true, .step = rng_.below(role.most_steps)});
  }
}

void HoldBack::on_ready(TaskState& task) {
  if (task.id >= roles_.size()) roles_.push_back(role_of(task));
  std::size_t tier = holds_.size();
  for (; tier != 0; --tier) {
    const Hold& hold = holds_[tier - 1];
    if (hold.point.role != roles_[task.id]) continue;
    if (hold.by_step
            ? hold.step == task.steps
            : hold.point.op == task.pending.op && hold.point.object == key_of(*task.pending.object))
      break;
  }
  tiers_[tier].add(task);
}

TaskState* HoldBack::pick_task(bool all_runnable) {
  auto* tier = tiers_.data();
  while (tier->empty()) ++tier;
  return tier->take(all_runnable);
}

}  // namespace heddle::detail
