#pragma once

#include <fmt/format.h>

#include <cstring>

#include "kernel/failure.hpp"
#include "memory/modules.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// The `State` behind a location, made from `arguments` if the location has none of that type.
template <class State, class... Arguments>
State& state_at(Thread& self, Location& location, Arguments... arguments) {
  static constexpr char type = 0;
  if (location.sync == nullptr || location.sync->type != &type) [[unlikely]] {
    // Its objects get their keys from its address, since which thread comes first depends on the
    // schedule.
    TaskState& maker = self.task;
    const std::uint64_t key = std::exchange(maker.key, location.address);
    const std::uint32_t made = std::exchange(maker.objects_made, 0);
    location.sync = make_sync_state<State>(self.memory.storage, arguments...);
    location.sync->type = &type;
    if (JournalWriter* journal = self.run.journal)
      journal->names.add_stand_in(location.sync, sizeof(State), location.address);
    maker.key = key;
    maker.objects_made = made;
  }
  return static_cast<State&>(*location.sync);
}

/// To use a lock or the like reads its first byte, and to initialise or destroy it writes that.
/// Code that is not instrumented may have ordered its calls unseen, so they do not count.
template <Mode mode>
void access_sync_object(Thread& self, const volatile void* address, std::uintptr_t pc) {
  if (!is_instrumented(pc)) {
    self.memory.races.check_not_freed(self, const_cast<const void*>(address), mode == Mode::write,
                                      pc);
  } else if (!try_fast_access<1, mode>(self, reinterpret_cast<std::uintptr_t>(address), pc)) {
    self.memory.races.access(self, address, 1, mode, pc);
  }
}

/// For an `init` function. A lock that stood at the address before is forgotten if it was left
/// held.
inline void initialise_sync_object(Thread& self, const volatile void* address, const char* kind,
                                   std::uintptr_t pc) {
  access_sync_object<Mode::write>(self, address, pc);
  SyncState*& state = self.memory.races.location_at(address, kind).sync;
  if (state != nullptr && state->owner != nullptr) state = nullptr;
}

/// Lasts for one call on a lock, a condition or the like, and checks that it is still there.
template <class State>
class Use {
 public:
  /// `kind` is what reports call it.
  template <class... Arguments>
  Use(Thread& caller, const volatile void* address, const char* kind, std::uintptr_t pc,
      Arguments... arguments)
      : self(caller),
        location(self.memory.races.location_at(address, kind)),
        state(state_at<State>(self, location, arguments...)),
        pc_(pc) {
    location.core.object().kind = kind;
    access_sync_object<Mode::atomic_read>(self, address, pc);
    if (std::memcmp(bytes(), &destroyed, sizeof destroyed) == 0) [[unlikely]]
      fail_for_misuse("{} used a {} that has been destroyed");
    ++state.users;
    self.note_held(location, abandon);
  }
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use() {
    --state.users;
    self.note_released(location, abandon);
  }

  /// For a `destroy` function. The mark is in the program's memory, because a new object is often
  /// made at the same address with no call that could be seen.
  void destroy(bool has_waiters = false) const {
    if (has_waiters || state.users > 1 || state.owner != nullptr)
      fail_for_misuse("{} destroyed a {} that is still in use");
    access_sync_object<Mode::write>(self, bytes(), pc_);
    std::memcpy(bytes(), &destroyed, sizeof destroyed);
  }

  Thread& self;
  Location& location;
  State& state;

 private:
  static constexpr std::uint32_t destroyed = 0xdead10cc;

  static void abandon(Thread& /*user*/, Location& used) { --used.sync->users; }
  [[nodiscard]] void* bytes() const { return reinterpret_cast<void*>(location.address); }
  [[gnu::noinline]] void fail_for_misuse(const char* format) const {
    fail(self.run, "misuse",
         fmt::format(fmt::runtime(format), self.task.name, location.core.object().kind));
  }

  std::uintptr_t pc_;
};

}  // namespace heddle::detail::plain
