#include "memory/benign_races.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/real_lock.hpp"

namespace heddle::detail {
namespace {

RealLock benign_lock;
/// The end of each range, by its beginning. No two overlap.
std::atomic<std::map<std::uintptr_t, std::uintptr_t>*> benign_ranges{nullptr};

}  // namespace

void allow_races(std::uintptr_t begin, std::uintptr_t end) {
  if (end <= begin) return;
  const std::lock_guard lock(benign_lock);
  if (benign_ranges == nullptr) benign_ranges = new std::map<std::uintptr_t, std::uintptr_t>;
  auto& ranges = *benign_ranges;
  auto next = ranges.lower_bound(end);
  while (next != ranges.begin() && std::prev(next)->second > begin) {
    --next;
    begin = std::min(begin, next->first);
    end = std::max(end, next->second);
    next = ranges.erase(next);
  }
  ranges.emplace(begin, end);
}

void forget_allowed_races(std::uintptr_t begin, std::uintptr_t end) {
  auto* ranges = benign_ranges.load();
  if (ranges == nullptr || end <= begin) return;
  const std::lock_guard lock(benign_lock);
  ranges->erase(ranges->lower_bound(begin), ranges->lower_bound(end));
}

bool are_races_allowed(std::uintptr_t begin, std::uintptr_t end) {
  const auto* ranges = benign_ranges.load();
  if (ranges == nullptr) return false;
  const std::lock_guard lock(benign_lock);
  const auto next = ranges->lower_bound(end);
  return next != ranges->begin() && std::prev(next)->second > begin;
}

}  // namespace heddle::detail
