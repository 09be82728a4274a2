#pragma once

#include <fmt/format.h>

#include <cstring>

#include "plain/runtime.hpp"

namespace heddle::detail::plain {

/// Lasts for one call on a lock, a condition or the like, and checks that it is still there.
class Use {
 public:
  Use(const Call& call, const volatile void* address, const char* kind, std::uintptr_t pc)
      : self(*call.self), sync(call->sync_at(address, kind)), pc_(pc) {
    sync.object.kind = kind;
    check();
    ++sync.users;
  }
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use() { --sync.users; }

  /// For a `destroy` function. The mark is in the program's memory, because a new object is often
  /// made at the same address with no call that could be seen.
  void destroy(bool has_waiters = false) {
    if (has_waiters || sync.users > 1 || sync.owner != nullptr) {
      self.runtime.kernel.fail("misuse", fmt::format("{} destroyed a {} that is still in use",
                                                     self.task.name, sync.object.kind));
    }
    std::memcpy(reinterpret_cast<void*>(sync.address), &destroyed, sizeof destroyed);
  }

  Thread& self;
  Sync& sync;

 private:
  static constexpr std::uint32_t destroyed = 0xdead10cc;

  void check() {
    const auto* address = reinterpret_cast<const void*>(sync.address);
    self.runtime.check_not_freed(self, address, false, pc_);
    if (std::memcmp(address, &destroyed, sizeof destroyed) != 0) return;
    report_destroyed();
  }

  [[gnu::noinline]] void report_destroyed() const {
    self.runtime.kernel.fail("misuse", fmt::format("{} used a {} that has been destroyed",
                                                   self.task.name, sync.object.kind));
  }

  std::uintptr_t pc_;
};

}  // namespace heddle::detail::plain
