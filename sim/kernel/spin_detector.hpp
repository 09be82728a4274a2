#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/clock.hpp>

#include "kernel/operation.hpp"

namespace heddle::detail {

/// What one task has done since anything last changed.
struct SpinHistory {
  std::uint64_t epoch = 0;
  std::uint64_t objects_read = 0;  ///< One bit for each object id, modulo 64.
  std::uint32_t weight = 0;
  bool holds_lock = false;
};

/// Decides when a task is spinning and must give way, and when spinners alone must not hold up
/// the clock any longer.
class SpinDetector {
 public:
  /// Idle steps in a row after which a task gives way.
  static constexpr std::uint32_t idle_steps_allowed = 16;

  void progress() {
    ++epoch_;
    quiet_ = {};
  }

  /// Counts a step that made no progress. True if its task should now give way.
  bool count(SpinHistory& task, Effect effect, Op op, std::uint32_t object) {
    if (task.epoch != epoch_) task = {.epoch = epoch_};
    ++quiet_.steps;
    if (effect == Effect::acquire || effect == Effect::release) {
      task.holds_lock = effect == Effect::acquire;
      ++task.weight;
    } else {
      const std::uint64_t bit = effect == Effect::read ? std::uint64_t{1} << (object % 64) : 0;
      const bool idle = (task.objects_read & bit) == bit;
      task.objects_read |= bit;
      quiet_.idle_steps += idle ? 1 : 0;
      quiet_.reads_clock |= op == Op::now ? 1 : 0;
      task.weight += idle ? idle_weight : 1;
    }
    if (task.weight < idle_steps_allowed * idle_weight) [[likely]]
      return false;
    // A poller that gave way inside its critical section would let nobody in.
    if (task.holds_lock && task.weight < 2 * idle_steps_allowed * idle_weight) return false;
    task.weight = 0;
    return true;
  }

  /// Called each time only spinners can run. True once they have had a fair chance to stop.
  bool had_fair_chance(Nanos now) {
    if (quiet_.rounds++ == 0) quiet_.since = now;
    return quiet_.rounds > fair_rounds && (quiet_.idle_steps >= fair_rounds * idle_steps_allowed ||
                                           quiet_.steps >= fair_lock_steps);
  }

  /// How far time may move once spinners have had their chance. One that reads the clock is waiting
  /// for a time that nobody knows, so time grows by an eighth at a time.
  [[nodiscard]] Nanos horizon(Nanos now) const {
    if (quiet_.reads_clock == 0) return never;
    return saturating_add(now, std::max<Nanos>(1000, (now - quiet_.since) / 8));
  }

  [[nodiscard]] std::uint64_t quiet_steps() const { return quiet_.steps; }

 private:
  // A loop of nothing but locks may be doing real work on plain data, so it gets far longer.
  static constexpr std::uint32_t idle_weight = 64;
  static constexpr std::uint64_t fair_rounds = 16;
  static constexpr std::uint64_t fair_lock_steps = 250'000;

  /// What all tasks have done since anything last changed.
  struct Quiet {
    std::uint64_t steps = 0;
    std::uint64_t idle_steps = 0;
    std::uint32_t rounds = 0;
    std::uint32_t reads_clock = 0;
    Nanos since = 0;
  };

  std::uint64_t epoch_ = 1;
  Quiet quiet_;
};

}  // namespace heddle::detail
