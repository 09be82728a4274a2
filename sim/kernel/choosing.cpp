// The choices of a run other than its steps.
#include "kernel/kernel.hpp"

namespace heddle::detail {

inline std::uint64_t Kernel::accept(ChoiceKind kind, std::uint64_t value, std::uint64_t bound,
                                    std::uint8_t fault) {
  if (strategy_->has_no_value) [[unlikely]] {
    end_run(Ending::stopped);
    return 0;
  }
  outcome_.choices.push_back(
      {.kind = kind, .fault = fault, .task = current_->id, .value = value, .bound = bound});
  if (careful_) [[unlikely]]
    after_choice();
  return value;
}

std::uint64_t Kernel::ask(ChoiceKind kind, std::uint64_t bound) {
  return ending_ ? 0 : accept(kind, strategy_->pick_value(kind, *current_, bound), bound);
}

[[gnu::noinline]] void Kernel::make_room_for_choices() {
  outcome_.choices.reserve(2 * outcome_.choices.size() + 64);
}

// Choices take no steps, so a loop of nothing else needs a limit of its own.
void Kernel::limit_choices() {
  constexpr std::uint64_t choices_per_step = 16;
  if (outcome_.choices.size() / choices_per_step > std::max(rules_.max_steps, Rules{}.max_steps))
    fail("step_limit", current_->name + " makes choices without end");
}

std::uint64_t Kernel::choose(ChoiceKind kind, std::uint64_t bound) {
  limit_choices();
  return ask(kind, bound);
}

std::uint64_t Kernel::choose_fault(FaultOdds odds, std::uint64_t bound) {
  limit_choices();
  return ending_ ? 0
                 : accept(ChoiceKind::fault, strategy_->pick_fault(odds, *current_, bound), bound,
                          odds.tag());
}

std::uint64_t Kernel::choose_stall(std::optional<double> chance, std::uint64_t bound) {
  const std::uint64_t length = strategy_->pick_stall(chance, *current_, bound);
  return length == 0 ? 0 : accept(ChoiceKind::stall, length, bound);
}

bool Kernel::choose_spurious() {
  TaskState& self = *current_;
  self.woke_spuriously =
      rules_.spurious_wakeups && !self.woke_spuriously && ask(ChoiceKind::spurious, 1) == 1;
  return self.woke_spuriously;
}

}  // namespace heddle::detail
