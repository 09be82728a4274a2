#pragma once

#include "kernel/strategy.hpp"
#include "strategies/random_choices.hpp"

namespace heddle::detail {

/// A strategy that draws its choices at random. Each kind differs only in how it picks tasks.
class Sampler : public Strategy {
 public:
  explicit Sampler(RandomChoices& random) : random_(random), rng_(random.rng) {}

  bool on_lone_step(TaskState& /*task*/) override { return true; }
  [[nodiscard]] bool follows_lone_steps() const override { return false; }
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) final {
    return random_.pick_value(kind, task, bound);
  }
  std::optional<std::uint64_t> pick_fault(FaultOffer offer, const TaskState& task,
                                          std::uint64_t bound) final {
    return random_.pick_fault(offer, task, bound);
  }
  std::optional<std::uint64_t> pick_stall(std::optional<double> chance, const TaskState& task,
                                          std::uint64_t bound) final {
    return random_.pick_stall(chance, task, bound);
  }
  Rng* sampling_rng() final { return &rng_; }

 protected:
  RandomChoices& random_;
  Rng& rng_;
};

}  // namespace heddle::detail
