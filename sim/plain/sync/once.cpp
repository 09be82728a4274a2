#include "plain/sync/once.hpp"

#include "kernel/waiting.hpp"
#include "plain/sync/use.hpp"

namespace heddle::detail::plain {
namespace {

struct OnceState : SyncState {
  TaskList waiters{};
};

Location& location_of_guard(Thread& self, const void* guard) {
  return self.memory.races.location_at(guard, "initialisation");
}

}  // namespace

void await_initialisation(Thread& self, const void* guard) {
  Location& location = location_of_guard(self, guard);
  auto& state = state_at<OnceState>(self, location);
  while (state.owner != nullptr)
    wait_in(self.run, state.waiters, location.core.object(), Op::wake, never);
  self.run.touch_everything();
  self.acquire(location.released);
}

void begin_initialisation(Thread& self, const void* guard) {
  state_at<OnceState>(self, location_of_guard(self, guard)).owner = &self;
}

void end_initialisation(Thread& self, const void* guard) {
  Location& location = location_of_guard(self, guard);
  auto& state = state_at<OnceState>(self, location);
  self.release(location.released);
  state.owner = nullptr;
  // The compiler loads a guard as an atomic, which must not take its change for prebuilt code's.
  location.value.reset();
  notify_all(self.run, state.waiters);
}

}  // namespace heddle::detail::plain
