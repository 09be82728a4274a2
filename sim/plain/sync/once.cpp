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

void let_others_on(Thread& owner, Location& location) {
  auto& state = static_cast<OnceState&>(*location.sync);
  owner.release(location.released);
  state.owner = nullptr;
  // The compiler loads a guard as an atomic, which must not take its change for prebuilt code's.
  location.value.reset();
  notify_all(owner.run, state.waiters);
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
  Location& location = location_of_guard(self, guard);
  state_at<OnceState>(self, location).owner = &self;
  self.note_held(location, let_others_on);
}

void end_initialisation(Thread& self, const void* guard) {
  Location& location = location_of_guard(self, guard);
  state_at<OnceState>(self, location);
  self.note_released(location, let_others_on);
  let_others_on(self, location);
}

}  // namespace heddle::detail::plain
