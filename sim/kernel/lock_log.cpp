#include "kernel/lock_log.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {

void LockLog::rename(std::uint32_t lock, const std::string& before, const std::string& after) {
  for (Change& change : changes_) {
    if (change.lock == lock && change.name.starts_with(before))
      change.name.replace(0, before.size(), after);
  }
}

bool LockLog::describe(TaskActivity& activity, std::size_t moment) const {
  constexpr std::size_t most_named = 6;
  std::vector<const Change*> held;
  for (const Change& change : changes_) {
    if (change.moment > moment) break;
    if (change.task != activity.task) continue;
    const auto last = std::ranges::find(held.rbegin(), held.rend(), change.lock, &Change::lock);
    if (!change.name.empty()) {
      held.push_back(&change);
    } else if (last != held.rend()) {
      held.erase(std::next(last).base());
    }
  }
  for (std::size_t index = 0; index < std::min(held.size(), most_named); ++index) {
    activity.doing += (index == 0 ? "; it holds " : ", and ") + held[index]->name;
    activity.mentions.push_back({activity.doing.size(), held[index]->backtrace, Mention::taken});
  }
  if (held.size() > most_named)
    activity.doing += fmt::format(", and {} more", held.size() - most_named);
  return !held.empty();
}

}  // namespace heddle::detail
