#pragma once

#include "plain/clocks.hpp"

namespace heddle::detail::plain::os {

/// An event of the run's timeline that can be moved, and that ends with its owner.
class Timer {
 public:
  /// `on_expiry` is called with `owner` between steps. It may set the timer again.
  Timer(void (*on_expiry)(void*), void* owner) : on_expiry_(on_expiry), owner_(owner) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { set(never); }

  /// One that calls a member of its owner.
  template <auto member, class Owner>
  static Timer calling(Owner* owner) {
    return {[](void* it) { (static_cast<Owner*>(it)->*member)(); }, owner};
  }

  /// `never` stops it.
  void set(Nanos time) {
    Timeline& timeline = this_thread->run.timeline;
    if (std::exchange(time_, time) != never) timeline.cancel(event_);
    if (time == never) return;
    event_ = timeline.schedule(time, [this] {
      time_ = never;
      // A step on one of heddle's own primitives can let time pass too.
      const bool was_in_runtime = std::exchange(this_thread->in_runtime, true);
      on_expiry_(owner_);
      this_thread->in_runtime = was_in_runtime;
    });
  }
  [[nodiscard]] Nanos time() const { return time_; }

 private:
  void (*on_expiry_)(void*);
  void* owner_;
  Nanos time_ = never;
  Timeline::EventId event_{};
};

/// When a timer of the program's expires next, and how often from then on.
struct Schedule {
  /// Nothing if `setting` is out of range.
  static std::optional<Schedule> of(const Thread& self, clockid_t clock, bool is_absolute,
                                    const itimerspec& setting) {
    const auto is_valid = [](const timespec& time) { return is_normal(time) && time.tv_sec >= 0; };
    if (!is_valid(setting.it_value) || !is_valid(setting.it_interval)) return std::nullopt;
    const timespec* value = nanos_of(setting.it_value) != 0 ? &setting.it_value : nullptr;
    return Schedule{(is_absolute ? expiry_at(self, clock, value) : expiry_after(self, value)).time,
                    clock_of(self).true_length(nanos_of(setting.it_interval)),
                    nanos_of(setting.it_interval)};
  }

  /// Moves on past `now`, and gives the number of expiries on the way.
  std::uint64_t pass(Nanos now) {
    if (next > now) return 0;
    const Nanos rounds = interval != 0 ? (now - next) / interval : 0;
    next = interval != 0 ? saturating_add(next + rounds * interval, interval) : never;
    return static_cast<std::uint64_t>(rounds) + 1;
  }

  [[nodiscard]] itimerspec left_for(const Thread& self) const {
    Schedule later = *this;
    later.pass(self.run.now());
    return {timespec_of(interval_as_set),
            later.next == never ? timespec{} : time_left(self, later.next)};
  }

  Nanos next = never;
  Nanos interval = 0;
  Nanos interval_as_set = 0;  ///< By the machine's own clocks, which may drift.
};

}  // namespace heddle::detail::plain::os
