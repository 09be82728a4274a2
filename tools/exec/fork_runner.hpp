#pragma once

#include <functional>
#include <stdexcept>

#include "search/runner.hpp"

namespace heddle::detail {

/// A run ended without saying how.
struct RunLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs the whole program, each time in a process forked from this one, which has not yet run the
/// program's initialisers. The search, its stack included, must be in shared memory.
class ForkRunner final : public Runner {
 public:
  /// `program` ends by calling `exit`.
  ForkRunner(Body program, Rules rules);

  const Outcome& run(Strategy& strategy, Journal* journal) override;
  Rules& rules() override { return rules_; }

 private:
  [[noreturn]] void run_in_child(Strategy& strategy, Journal* journal, int done);

  CrashGuard crash_guard_;  ///< Held here, so that runs inherit its handlers.
  Body program_;
  Rules rules_;
  Outcome outcome_;
  bool reported_ = false;
  int ending_child_ = 0;
  int output_;
  int nowhere_;
  Stack private_stack_;
};

/// Calls `work` on another stack.
void call_on(Stack stack, const std::function<void()>& work);

/// A stack that forked processes share, or one that each has a copy of.
Stack map_stack(bool shared);

}  // namespace heddle::detail
