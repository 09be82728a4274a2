#pragma once

#include <cstdint>
#include <heddle/fault.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/task_state.hpp"

namespace heddle::detail {

class Kernel;

/// Decides which faults may strike, and asks the strategy whether they do.
class Injector {
 public:
  explicit Injector(Kernel& kernel) : kernel_(kernel) {}
  void begin_run();

  /// Null if that fault may not strike now.
  [[nodiscard]] const Fault* rule_for(std::string_view name) const;
  /// From 1 to `bound` if it strikes, and otherwise 0.
  std::uint64_t offer(std::string_view name, const Fault& rule, std::uint64_t bound);
  /// A length above zero, or zero if it does not strike.
  Nanos offer_length(std::string_view name, Nanos usual);
  /// Tells the story that a fault has struck. Call it only while recording.
  void tell(std::string_view name, Nanos length);

  /// Some fault may strike code at a step that never asked for one.
  [[nodiscard]] bool follows_steps() const { return follows_steps_; }
  void follow_nodes();
  void before_step(TaskState& self, Op op);

  /// What is held up now will have gone on by this time.
  [[nodiscard]] Nanos over_at() const { return over_at_; }
  void lasts(Nanos length);

  /// While it is above zero, none strikes.
  std::uint32_t truces = 0;
  std::uint32_t stalled = 0;  ///< Tasks that are, now.
  /// Whether the fault `cancel` leaves alone the tasks that are started from now on.
  bool spares_new_tasks = false;

 private:
  [[nodiscard]] bool allows(const Fault& rule, std::string_view name) const;
  void offer_cancellation(TaskState& self);
  void offer_stall(TaskState& self);

  Kernel& kernel_;
  bool follows_steps_ = false;
  Nanos over_at_ = 0;
  std::vector<std::uint64_t> limited_strikes_;  ///< The keys of faults that have an `at_most`.
  std::vector<std::pair<TaskState*, std::uint64_t>> doomed_;  ///< To be cancelled at that step.
};

/// The coarsest of seconds, milliseconds and so on that covers `span` in 100 whole steps or more.
/// Finer values would be harder to read, and would almost never tie.
Nanos grain_of(Nanos span);

}  // namespace heddle::detail
