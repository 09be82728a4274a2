#include "plain/sync/barrier.hpp"

#include "kernel/waiting.hpp"
#include "plain/sync/use.hpp"

namespace heddle::detail::plain {
namespace {

struct BarrierState : SyncState {
  unsigned arrived = 0;
  TaskList waiters{};
};

}  // namespace

bool wait_at_barrier(Thread& self, const void* address, unsigned parties, std::uintptr_t pc) {
  // It may be destroyed as soon as one thread is through, so a wait is no use of it throughout.
  Location& location = Use<BarrierState>(self, address, "barrier", pc).location;
  auto& state = state_at<BarrierState>(self, location);
  location.core.step(Op::wait);
  self.release(location.released);
  if (++state.arrived < parties) {
    wait_in(self.run, state.waiters, location.core.object(), Op::wake, never);
    return false;
  }
  state.arrived = 0;
  self.acquire(location.released);
  while (TaskState* waiter = take_last_waiter(self.run, state.waiters)) {
    self.thread_of(*waiter).acquire(location.released);
    notify(self.run, *waiter);
  }
  return true;
}

}  // namespace heddle::detail::plain
