#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "memory/task_memory.hpp"

namespace heddle::detail {

/// A point in the life of a task.
struct Moment {
  Moment() = default;
  explicit Moment(const TaskMemory& now) : slot(now.slot), time(now.time), task(now.id) {}

  /// Whether it happens before what `other` does next. An empty one always does. The fibers of one
  /// thread have clocks of their own, but one view of memory.
  [[nodiscard]] bool is_known_to(const TaskMemory& other) const {
    return other.clock[slot] >= time || other.id == task;
  }

  ClockSlot slot = 0;
  std::uint32_t time = 0;
  TaskId task = 0;
};

/// Who made a store, and how.
struct StoreOrigin {
  Moment moment{};
  std::uint32_t backtrace = 0;
  std::uint64_t step = 0;  ///< 0 if no atomic operation did.
  std::memory_order order = std::memory_order_relaxed;
};

/// One value that an atomic has held.
struct PastStore {
  /// When a task first read or wrote it. Whoever comes after that can read no older one.
  struct Sighting {
    Moment moment;
    std::uint32_t stale_reads = 0;
  };

  explicit PastStore(std::pmr::memory_resource& memory)
      : bytes(&memory), released(memory), sightings(&memory) {}

  [[nodiscard]] bool is_known_to(const TaskMemory& task) const {
    return std::ranges::any_of(sightings,
                               [&](const Sighting& each) { return each.moment.is_known_to(task); });
  }
  [[nodiscard]] std::uint32_t stale_reads_by(const TaskMemory& task) const {
    const auto own = std::ranges::find(sightings, task.slot, slot_of);
    return own != sightings.end() ? own->stale_reads : 0;
  }
  void order_by(std::uint64_t number) { ordered_by = std::min(ordered_by, number); }
  Sighting& show_to(const TaskMemory& task) {
    const auto own = std::ranges::find(sightings, task.slot, slot_of);
    return own != sightings.end() ? *own : sightings.emplace_back(Sighting{Moment(task)});
  }

  // While it is the latest, these two are out of date: the atomic itself has them.
  std::pmr::vector<std::byte> bytes;
  VectorClock released;

  std::pmr::vector<Sighting> sightings;
  StoreOrigin origin;
  Nanos made_at = 0;
  bool is_update = false;  ///< It has read the store before it, so none may come between them.
  /// The number of the first sequentially consistent operation to have seen it. None that comes
  /// after that in their total order may read an older store.
  std::uint64_t ordered_by = UINT64_MAX;

 private:
  static ClockSlot slot_of(const Sighting& sighting) { return sighting.moment.slot; }
};

/// The stores of one atomic that some task may still read, in their modification order. Every task
/// knows of the first, and memory holds the value of the last.
class StoreHistory {
 public:
  static constexpr std::size_t most_stores = 16;
  /// The virtual time after which every task sees a store.
  static constexpr Nanos longest_delay = 1'000'000;

  explicit StoreHistory(std::pmr::memory_resource& memory) : stores_(&memory), spare_(&memory) {}

  [[nodiscard]] std::size_t size() const { return stores_.size(); }
  [[nodiscard]] std::size_t latest() const { return stores_.size() - 1; }
  PastStore& operator[](std::size_t index) const { return *stores_[index]; }

  /// The newest store that `task` knows of, or that a sequentially consistent operation with a
  /// number below `number` has seen.
  [[nodiscard]] std::size_t newest_seen(const TaskMemory& task, std::uint64_t number = 0) const {
    std::size_t index = latest();
    while (index != 0 && stores_[index]->ordered_by >= number && !stores_[index]->is_known_to(task))
      --index;
    return index;
  }
  /// Whether the store that was made in `step` comes after this one.
  [[nodiscard]] bool has_after(std::size_t index, std::uint64_t step) const {
    return std::ranges::any_of(std::span(stores_).subspan(index + 1),
                               [&](const PastStore* store) { return store->origin.step == step; });
  }
  /// Whether a store may come right after this one.
  [[nodiscard]] bool has_room_after(std::size_t index) const {
    return index == latest() || !stores_[index + 1]->is_update;
  }

  /// Adds a store that nobody has seen. The caller fills it in.
  PastStore& insert(std::size_t index) {
    std::pmr::polymorphic_allocator<> allocator = stores_.get_allocator();
    if (spare_.empty()) spare_.push_back(allocator.new_object<PastStore>(*allocator.resource()));
    PastStore& store = **stores_.insert(at(index), spare_.back());
    spare_.pop_back();
    store.sightings.clear();
    store.released.clear();
    store.ordered_by = UINT64_MAX;
    return store;
  }
  /// Makes the store at `index` visible to every task.
  void drop_before(std::size_t index) {
    spare_.insert(spare_.end(), stores_.begin(), at(index));
    stores_.erase(stores_.begin(), at(index));
  }
  /// Drops what is too old, and what would make the history slow to search.
  void drop_expired(Nanos now) {
    constexpr std::size_t most_sightings = 32;
    std::size_t index = latest();
    while (index != 0 && now - stores_[index]->made_at < longest_delay &&
           stores_[index]->sightings.size() <= most_sightings && size() - index < most_stores)
      --index;
    drop_before(index);
  }

  const void* owner = nullptr;  ///< Only to be compared, since the atomic may be gone.

 private:
  std::pmr::vector<PastStore*>::iterator at(std::size_t index) {
    return stores_.begin() + static_cast<std::ptrdiff_t>(index);
  }

  std::pmr::vector<PastStore*> stores_;
  std::pmr::vector<PastStore*> spare_;
};

}  // namespace heddle::detail
