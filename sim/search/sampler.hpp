#pragma once

#include "kernel/strategy.hpp"
#include "search/dice.hpp"

namespace heddle::detail {

/// A strategy that draws its choices at random. Each kind differs only in how it picks tasks.
class Sampler : public Strategy {
 public:
  explicit Sampler(Dice& dice) : dice_(dice), rng_(dice.rng) { samples = &rng_; }

  [[gnu::flatten]] std::uint64_t pick_value(ChoiceKind kind, const TaskState& task,
                                            std::uint64_t bound) final {
    return dice_.pick(kind, task, bound);
  }
  std::uint64_t pick_fault(FaultOdds odds, const TaskState& task, std::uint64_t bound) final {
    return dice_.pick_fault(odds, task, bound);
  }
  std::uint64_t pick_stall(std::optional<double> chance, const TaskState& task,
                           std::uint64_t bound) final {
    return dice_.pick_stall(chance, task, bound);
  }

 protected:
  Dice& dice_;
  Rng& rng_;
};

}  // namespace heddle::detail
