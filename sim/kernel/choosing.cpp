#include "kernel/choosing.hpp"

#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"

namespace heddle::detail {
namespace {

std::uint64_t record_choice(Execution& run, ChoiceKind kind, std::optional<std::uint64_t> value,
                            std::uint64_t bound, FaultId fault = {}) {
  if (!value) [[unlikely]] {
    run.end(Ending::stopped);
    return 0;
  }
  Choice choice{.kind = kind, .task = run.task().id, .value = *value, .bound = bound};
  choice.set_fault(fault);
  run.choices.add(choice);
  run.observers.notify(&StepObserver::on_choice, run.choices.kept().back());
  return *value;
}

std::uint64_t ask_strategy(Execution& run, ChoiceKind kind, std::uint64_t bound) {
  if (run.ended()) return 0;
  return record_choice(run, kind, run.scheduler.strategy().pick_value(kind, run.task(), bound),
                       bound);
}

// Choices take no steps, so a loop of nothing else needs a limit of its own.
void limit_choices(Execution& run) {
  constexpr std::uint64_t choices_per_step = 16;
  const Rules& rules = run.rules;
  const std::uint64_t steps = rules.step_limit_fails ? rules.max_steps : run.steps();
  if (run.choices.kept().size() / choices_per_step <= std::max(steps, Rules{}.max_steps)) return;
  const std::string message = run.task().name + " makes choices without end";
  if (!rules.step_limit_fails)
    stop_without_verdict(run, message + "; if that is meant, raise --max-steps");
  fail(run, "step_limit", message);
}

}  // namespace

std::uint64_t choose_value(Execution& run, ChoiceKind kind, std::uint64_t bound) {
  limit_choices(run);
  return ask_strategy(run, kind, bound);
}

std::uint64_t choose_among(Execution& run, std::uint64_t count) {
  return count > 1 ? ask_strategy(run, ChoiceKind::waiter, count - 1) : 0;
}

std::uint64_t choose_fault(Execution& run, FaultOffer offer, std::uint64_t bound) {
  limit_choices(run);
  if (run.ended()) return 0;
  return record_choice(run, ChoiceKind::fault,
                       run.scheduler.strategy().pick_fault(offer, run.task(), bound), bound,
                       offer.fault);
}

std::uint64_t choose_stall(Execution& run, std::optional<double> chance, std::uint64_t bound) {
  if (run.ended()) return 0;
  const auto length = run.scheduler.strategy().pick_stall(chance, run.task(), bound);
  return length == 0 ? 0 : record_choice(run, ChoiceKind::stall, length, bound);
}

std::uint64_t choose_stale(Execution& run, std::uint64_t older) {
  const auto age = run.scheduler.strategy().pick_value(ChoiceKind::stale, run.task(), older);
  return age == 0 ? 0 : record_choice(run, ChoiceKind::stale, age, older);
}

bool choose_spurious(Execution& run) {
  TaskState& self = run.task();
  self.woke_spuriously = run.rules.spurious_wakeups && !self.woke_spuriously &&
                         ask_strategy(run, ChoiceKind::spurious, 1) == 1;
  return self.woke_spuriously;
}

}  // namespace heddle::detail
