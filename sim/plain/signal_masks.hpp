#pragma once

#include <csignal>
#include <optional>

#include "kernel/step_observer.hpp"

namespace heddle::detail::plain {

struct Thread;

/// Gives the one OS thread the signal mask of whichever simulated thread is running. It costs
/// nothing until some thread has changed its mask.
class SignalMasks final : public StepObserver {
 public:
  /// Call it when `self` has changed its own mask, or that of a thread which it starts.
  void on_change(Thread& self);
  /// Puts back the mask that the OS thread had before the run.
  void restore();

 private:
  void on_step(const TaskState& task) override;
  void apply(const sigset_t& mask);

  std::optional<sigset_t> original_;
  sigset_t applied_{};
};

}  // namespace heddle::detail::plain
