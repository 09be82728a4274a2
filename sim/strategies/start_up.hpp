#pragma once

#include <functional>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Steers a whole program for as long as there is nothing to choose: `main` is alone, and a stall
/// could not be noticed. That much is the same in every run, so it need be done only once.
class StartUp final : public Strategy {
 public:
  /// What it needs of the run that follows. Each is called at most once, and in this order.
  struct Successor {
    /// Settles which run this is. Gives `Steering::may_forget_choices`.
    std::function<bool()> settle;
    /// Gives the steering for the rest of the run, which has taken so many steps.
    std::function<Steering(std::uint64_t steps)> begin;
  };

  /// Every run sends the choices of its start-up, so a longer one is shared only this far.
  static constexpr std::uint64_t most_shared_steps = 10'000;

  /// The run is settled after `shared_steps` at the latest.
  StartUp(Successor successor, std::uint64_t shared_steps)
      : successor_(std::move(successor)), shared_steps_(shared_steps) {}

  /// Call it before the run begins.
  void attach_to(Execution& run) { run_ = &run; }
  [[nodiscard]] bool has_handed_over() const { return next_ != nullptr; }

  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool /*all_runnable*/) override { return std::exchange(ready_, nullptr); }
  bool on_lone_step(TaskState& task) override;
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override {
    return hand_over().pick_value(kind, task, bound);
  }
  std::optional<std::uint64_t> pick_fault(FaultOffer offer, const TaskState& task,
                                          std::uint64_t bound) override {
    return hand_over().pick_fault(offer, task, bound);
  }
  std::optional<std::uint64_t> pick_stall(std::optional<double> chance, const TaskState& task,
                                          std::uint64_t bound) override;

 private:
  void note_step(const TaskState& task);
  void settle();
  Strategy& hand_over();

  Successor successor_;
  std::uint64_t shared_steps_;
  Execution* run_ = nullptr;
  TaskState* ready_ = nullptr;
  Strategy* next_ = nullptr;
  bool is_settled_ = false;
  bool knows_the_time_ = false;
};

}  // namespace heddle::detail
