#pragma once

#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>

namespace heddle {

/// A flag that tasks wait for. Waiting is a cancellation point.
class Event {
 public:
  constexpr Event() noexcept : Event(nullptr) {}
  constexpr explicit Event(const char* name) noexcept : object_("event", name) {}

  /// Everyone who is waiting goes on, even if `reset` follows at once.
  void set();
  void reset();
  [[nodiscard]] bool is_set() const;

  void wait() { wait_until({}); }
  /// False on a timeout.
  bool wait_until(detail::Deadline when);
  bool wait_for(detail::Timeout span) { return wait_until(detail::Deadline(span)); }

 private:
  bool set_ = false;
  detail::TaskList waiters_{};
  mutable detail::Object object_;
};

}  // namespace heddle
