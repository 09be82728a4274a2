#include "memory/instrumented_atomic.hpp"

#include <fmt/format.h>

#include <cstring>

#include "kernel/choosing.hpp"
#include "kernel/feature_log.hpp"
#include "memory/stale_note.hpp"
#include "memory/value_digest.hpp"

namespace heddle::detail {

AtomicOperation::AtomicOperation(MemoryModel& memory, TaskMemory& self, const AtomicAccess& access,
                                 std::uintptr_t pc)
    : memory_(memory),
      self_(self),
      access_(access),
      location_(memory.races.location_at(access.address, "atomic")),
      pc_(pc),
      placed_(memory.weak, self, {location_.core.object(), location_.past, location_.released},
              access_, take_step()),
      before_(read_value()) {
  if (const FeatureLog* features = memory.run.features)
    found_ = digest_of_value(access_, features->has_fresh_memory());
}

/// False if it goes without one. Some libraries spin thousands of times before they sleep, and a
/// step now and then is enough.
bool AtomicOperation::take_step() {
  constexpr std::uint32_t long_spin = 64;
  auto& polling = self_.polling;
  const bool repeats = access_.op == Op::load && polling.address == access_.address &&
                       polling.at_step == self_.task.steps;
  const std::uint32_t count = repeats ? polling.count + 1 : 0;
  const bool is_step = count < long_spin || count % long_spin == 0;
  if (is_step) location_.core.step(access_.op);
  polling = {access_.address, count, self_.task.steps};
  notice_unseen_stores();
  return is_step;
}

void AtomicOperation::notice_unseen_stores() {
  // Prebuilt code has stored to it, and with that may have published anything.
  const bool has_changed = location_.value && *location_.value != read_value();
  if (has_changed) memory_.order.acquire_everything(self_);
  if (!location_.value) location_.released.join(memory_.order.published_at_exit);
  // A history is of one size, and knows nothing of the atomics that overlap it.
  if (std::exchange(location_.size, access_.size) != access_.size || has_changed)
    location_.past.drop_history();
  if (access_.op != Op::load && memory_.weak.keeps_histories())
    memory_.races.forget_overlapping_stores(location_);
}

void AtomicOperation::finish(bool wrote) {
  const std::uint64_t after = read_value();
  if (after == before_ && self_.task.pending.op != Op::load) AtomicCore::unchanged();
  // Only for a report, and not when runs are compared: libraries keep counters in statics.
  if (self_.keeps_calls && memory_.run.recording() && self_.polling.count < 2 &&
      access_.size <= sizeof(std::int32_t)) [[unlikely]] {
    const auto shown = [](std::uint64_t bits) { return static_cast<std::int32_t>(bits); };
    AtomicCore::describe(after == before_
                             ? fmt::format("-> {}", shown(after))
                             : fmt::format("from {} to {}", shown(before_), shown(after)));
  }
  if (const std::memory_order order = wrote ? access_.order : access_.failure_order;
      self_.keeps_calls && order != std::memory_order_seq_cst && memory_.run.recording() &&
      self_.polling.count < 2) [[unlikely]]
    AtomicCore::describe(fmt::format("({})", name_of(order)));
  if (FeatureLog* features = memory_.run.features; features && !memory_.run.watches.active()) {
    features->add_values(location_.core.object(), found_,
                         digest_of_value(access_, features->has_fresh_memory()));
  }
  placed_.commit(wrote);
  location_.value = read_value();
  memory_.races.access(self_, access_.address, access_.size,
                       wrote ? Mode::atomic_write : Mode::atomic_read, pc_);
  placed_.release();
}

/// The value itself, or a hash of one that is larger than a word.
std::uint64_t AtomicOperation::read_value() const {
  std::uint64_t bits = 0;
  if (access_.size > sizeof bits)
    return std::hash<std::string_view>()({static_cast<const char*>(access_.address), access_.size});
  std::memcpy(&bits, access_.address, access_.size);
  return bits;
}

bool compare_exchange_fails_spuriously(MemoryModel& memory, const volatile void* address) {
  if (memory.run.watches.active() || !choose_spurious(memory.run)) return false;
  memory.races.location_at(address, "atomic").core.step(Op::update);
  AtomicCore::unchanged();
  if (memory.run.recording()) AtomicCore::describe("failed spuriously");
  return true;
}

}  // namespace heddle::detail
