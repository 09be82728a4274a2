#include "plain/disk/locks.hpp"

namespace heddle::detail::plain::disk {

namespace {

bool overlap(Range one, Range other) { return one.begin < other.end && other.begin < one.end; }

}  // namespace

const Lock* Locks::find_conflict(const Lock& wanted) const {
  const auto found = std::ranges::find_if(locks_, [&](const Lock& held) {
    return held.owner != wanted.owner && overlap(held.range, wanted.range) &&
           (held.is_exclusive || wanted.is_exclusive);
  });
  return found != locks_.end() ? &*found : nullptr;
}

void Locks::add(Lock lock) {
  remove(lock.owner, lock.range);
  std::erase_if(locks_, [&](const Lock& held) {
    Range& range = lock.range;
    if (held.owner != lock.owner || held.is_exclusive != lock.is_exclusive ||
        (held.range.end != range.begin && held.range.begin != range.end))
      return false;
    range = {std::min(range.begin, held.range.begin), std::max(range.end, held.range.end)};
    return true;
  });
  locks_.push_back(lock);
}

bool Locks::remove(const void* owner, Range range) {
  Vector<Lock> remnants;
  const std::size_t removed = std::erase_if(locks_, [&](const Lock& held) {
    if (held.owner != owner || !overlap(held.range, range)) return false;
    for (const Range rest :
         {Range{held.range.begin, range.begin}, Range{range.end, held.range.end}}) {
      if (rest.begin < rest.end) remnants.emplace_back(held).range = rest;
    }
    return true;
  });
  locks_.insert(locks_.end(), remnants.begin(), remnants.end());
  return removed != 0;
}

}  // namespace heddle::detail::plain::disk
