#pragma once

#include <sched.h>
#include <sys/types.h>

#include <chrono>

namespace heddle::detail {

/// Keeps this process and a partner, with which it takes turns, on one processor. To wake a process
/// on another costs more than a small run. Now and then it lets go, so that Linux can move the pair
/// to a processor that is idle.
class SharedProcessor {
 public:
  SharedProcessor() : can_bind_(sched_getaffinity(0, sizeof allowed_, &allowed_) == 0) {}
  SharedProcessor(const SharedProcessor&) = delete;
  SharedProcessor& operator=(const SharedProcessor&) = delete;
  ~SharedProcessor() { forget_partner(); }

  /// Call it before each of the partner's turns.
  void before_turn_of(pid_t partner) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (partner_ != 0) {
      if (now - bound_at_ > 50ms) let_go();
      return;
    }
    const int processor = sched_getcpu();
    if (!can_bind_ || processor < 0) return;
    cpu_set_t one{};
    CPU_SET(processor, &one);
    partner_ = partner;
    bound_at_ = now;
    bind_both(one);
  }

  void let_go() {
    if (partner_ != 0) bind_both(allowed_);
    partner_ = 0;
  }
  /// For a partner that has ended, and whose id may be given to another process.
  void forget_partner() {
    if (partner_ != 0) sched_setaffinity(0, sizeof allowed_, &allowed_);
    partner_ = 0;
  }

 private:
  void bind_both(const cpu_set_t& processors) const {
    for (const pid_t process : {0, partner_})
      sched_setaffinity(process, sizeof processors, &processors);
  }

  cpu_set_t allowed_{};
  bool can_bind_;
  pid_t partner_ = 0;  ///< 0 while the two are free.
  std::chrono::steady_clock::time_point bound_at_;
};

}  // namespace heddle::detail
