#include "checkers/call_orders.hpp"

namespace heddle::detail {

// An unknown call can still take effect later, so of two worlds that are otherwise alike, the one
// that has used fewer of those explains all that the other does.
void CallOrders::add(World world) {
  const auto same_entry = [&](const auto& left, const auto& right) {
    return left.first == right.first && open_.at(left.first).same_result(left.second, right.second);
  };
  const auto same = [&](const World& other) {
    return std::ranges::equal(world.results, other.results, same_entry) &&
           std::ranges::includes(world.unknowns, other.unknowns) &&
           same_model_(world.model, other.model);
  };
  if (std::ranges::none_of(worlds_, same)) worlds_.push_back(std::move(world));
}

void CallOrders::merge_worlds() {
  std::vector<World> earlier = std::exchange(worlds_, {});
  std::ranges::stable_sort(earlier, {}, [](const World& world) { return world.unknowns.size(); });
  for (World& world : earlier) add(std::move(world));
}

// Adds every world in which more of the open calls come next, until this one has.
bool CallOrders::place(std::uint64_t id) {
  for (std::size_t index = 0; index < worlds_.size(); ++index) {
    for (const auto& [other, call] : open_) {
      if (worlds_[index].includes(id) || worlds_[index].includes(other)) continue;
      World next = worlds_[index];
      std::any result = call.effect(next.model);
      call.is_unknown ? next.add_unknown(other) : void(next.results[other] = std::move(result));
      add(std::move(next));
    }
    if (worlds_.size() > most_orders) return false;
  }
  return true;
}

std::optional<std::any> CallOrders::demand(std::uint64_t id, const std::any& result) {
  std::erase_if(worlds_, [&](const World& world) { return !world.results.contains(id); });
  const auto differs = [&](const World& world) {
    return !open_.at(id).same_result(world.results.at(id), result);
  };
  if (std::ranges::all_of(worlds_, differs))
    return std::optional<std::any>(std::in_place, worlds_.front().results.at(id));
  std::erase_if(worlds_, differs);
  return std::nullopt;
}

void CallOrders::forget(std::uint64_t id) {
  open_.erase(id);
  for (World& world : worlds_) world.results.erase(id);
  merge_worlds();
}

void CallOrders::leave_open(std::uint64_t id) {
  open_.at(id).is_unknown = true;
  for (World& world : worlds_) {
    if (world.results.erase(id) != 0) world.add_unknown(id);
  }
  merge_worlds();
}

}  // namespace heddle::detail
