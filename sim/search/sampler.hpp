#pragma once

#include <cstdint>

#include "kernel/rng.hpp"
#include "kernel/strategy.hpp"

namespace heddle::detail {

/// What the strategies that draw their choices at random have in common: all but the schedule.
class Sampler : public Strategy {
 public:
  /// All that the run draws follows from `seed`.
  virtual void begin_run(std::uint64_t seed);

  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override;
  std::optional<std::size_t> pick_from_crowd(std::size_t count) override {
    return rng_.below(count);
  }

 protected:
  Rng rng_;

 private:
  std::uint64_t pick_number(std::uint64_t bound);

  std::uint64_t spurious_odds_ = 0;  ///< One in this many; 0 for never.
  std::uint64_t last_number_ = 0;
};

}  // namespace heddle::detail
