#pragma once

#include <map>
#include <memory_resource>
#include <utility>

#include "memory/happens_before.hpp"

namespace heddle::detail {

/// The fibers that a program makes for itself and announces. For the race detector each is a thread
/// of its own, whose clock passes to the task that runs it. Any address may serve as a handle.
class AnnotatedFibers {
 public:
  AnnotatedFibers(HappensBefore& order, std::pmr::memory_resource& memory)
      : slots_(order.slots), fibers_(&memory) {}

  /// A fiber that is running, or that has been made outside this run, needs no such call.
  void create(TaskMemory& self, const void* handle) {
    Fiber& fiber = fibers_.try_emplace(handle, storage()).first->second;
    self.publish(fiber.clock);
    fiber.slot = slots_.take(fiber.clock);
  }

  void destroy(const void* handle) {
    const auto found = fibers_.find(handle);
    if (found == fibers_.end()) return;
    const Fiber& fiber = found->second;
    if (!fiber.is_running) slots_.finish(fiber.slot, fiber.last_access);
    fibers_.erase(found);
  }

  /// `self.fiber` must name the one that is running.
  void switch_to(TaskMemory& self, const void* handle, bool orders) {
    if (handle == self.fiber) return;
    if (!fibers_.contains(handle)) create(self, handle);
    Fiber& next = fibers_.at(handle);
    if (next.is_running) return;
    Fiber& last = fibers_.try_emplace(self.fiber, storage()).first->second;
    last.last_access = self.time;
    if (orders) self.publish(next.clock);
    slots_.leave(self);
    exchange(self, last);
    exchange(self, next);
    last.is_running = false;
    next.is_running = true;
    self.fiber = handle;
    slots_.enter(self);
  }

 private:
  struct Fiber {
    explicit Fiber(std::pmr::memory_resource* memory) : clock(*memory), calls(memory) {}

    ClockSlot slot = 0;
    VectorClock clock;
    Ignoring ignoring;
    std::pmr::vector<ActiveCall> calls;
    std::uint32_t last_access = 0;
    bool is_running = false;
  };

  static void exchange(TaskMemory& task, Fiber& fiber) {
    std::swap(task.slot, fiber.slot);
    task.clock.swap(fiber.clock);
    std::swap(task.ignoring, fiber.ignoring);
    task.calls.swap(fiber.calls);
  }
  [[nodiscard]] std::pmr::memory_resource* storage() const {
    return fibers_.get_allocator().resource();
  }

  ClockSlots& slots_;
  std::pmr::map<const void*, Fiber> fibers_;
};

}  // namespace heddle::detail
