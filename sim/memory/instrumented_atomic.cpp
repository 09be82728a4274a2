#include "memory/instrumented_atomic.hpp"

#include <fmt/format.h>

#include <cstring>

#include "kernel/choosing.hpp"

namespace heddle::detail {
namespace {

// The higher bits of an order are hints for the processor.
bool acquires(int order) {
  return (order & 0xff) != __ATOMIC_RELAXED && (order & 0xff) != __ATOMIC_RELEASE;
}
bool releases(int order) { return (order & 0xff) >= __ATOMIC_RELEASE; }

}  // namespace

AtomicOperation::AtomicOperation(MemoryModel& memory, TaskMemory& self,
                                 const volatile void* address, std::size_t size, Op op,
                                 std::uintptr_t pc)
    : memory_(memory),
      self_(self),
      location_(memory.races.location_at(address, "atomic")),
      address_(const_cast<const void*>(address)),
      size_(size),
      pc_(pc) {
  // Some libraries spin thousands of times before they sleep. A step now and then is enough.
  constexpr std::uint32_t long_spin = 64;
  auto& polling = self.polling;
  const bool repeats =
      op == Op::load && polling.address == address_ && polling.at_step == self.task.steps;
  const std::uint32_t count = repeats ? polling.count + 1 : 0;
  if (count < long_spin || count % long_spin == 0) location_.core.step(op);
  polling = {address_, count, self.task.steps};

  before_ = read_value();
  // Prebuilt code has stored to it, and with that may have published anything.
  if (location_.value && *location_.value != before_) memory.order.acquire_everything(self);
  if (!location_.value) location_.released.join(memory.order.published_at_exit);
}

void AtomicOperation::loaded(int order) {
  acquire(order);
  record(Mode::atomic_read);
}

void AtomicOperation::stored(int order) {
  if (self_.ignoring.synchronisation == 0) location_.released.clear();
  record(Mode::atomic_write);
  release(order);
}

void AtomicOperation::updated(int order) {
  acquire(order);
  record(Mode::atomic_write);
  release(order);
}

/// The value itself, or a hash of one that is larger than a word.
std::uint64_t AtomicOperation::read_value() const {
  std::uint64_t bits = 0;
  if (size_ > sizeof bits)
    return std::hash<std::string_view>()({static_cast<const char*>(address_), size_});
  std::memcpy(&bits, address_, size_);
  return bits;
}

void AtomicOperation::acquire(int order) {
  if (self_.ignoring.synchronisation != 0) return;
  (acquires(order) ? self_.clock : self_.seen_relaxed).join(location_.released);
}

void AtomicOperation::release(int order) {
  if (self_.ignoring.synchronisation != 0) return;
  releases(order) ? self_.release(location_.released)
                  : location_.released.join(self_.at_release_fence);
}

void AtomicOperation::record(Mode mode) {
  const std::uint64_t after = read_value();
  location_.value = after;
  if (after == before_ && self_.task.pending.op != Op::load) AtomicCore::unchanged();
  // Only for a report, and not when runs are compared: libraries keep counters in statics.
  if (self_.keeps_calls && memory_.run.recording() && self_.polling.count < 2 &&
      size_ <= sizeof(std::int32_t)) [[unlikely]] {
    const auto shown = [](std::uint64_t bits) { return static_cast<std::int32_t>(bits); };
    AtomicCore::describe(after == before_
                             ? fmt::format("-> {}", shown(after))
                             : fmt::format("from {} to {}", shown(before_), shown(after)));
  }
  memory_.races.access(self_, address_, size_, mode, pc_);
}

bool compare_exchange_fails_spuriously(MemoryModel& memory, const volatile void* address) {
  if (memory.run.watches.active() || !choose_spurious(memory.run)) return false;
  memory.races.location_at(address, "atomic").core.step(Op::update);
  AtomicCore::unchanged();
  if (memory.run.recording()) AtomicCore::describe("failed spuriously");
  return true;
}

void thread_fence(TaskMemory& self, int order) {
  if (acquires(order)) self.acquire(self.seen_relaxed);
  if (releases(order)) self.release(self.at_release_fence);
}

}  // namespace heddle::detail
