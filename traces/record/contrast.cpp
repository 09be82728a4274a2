#include "record/contrast.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {
namespace {

constexpr std::size_t most_events = 2000;

std::string step_text(const Trace& trace, std::uint64_t step) {
  const auto event = std::ranges::find_if(
      trace.events, [&](const TraceEvent& it) { return it.is_step && it.step == step; });
  if (event == trace.events.end()) return "the end of the run";
  return fmt::format("{} ({})", trace.tasks[event->task].name, event->text);
}

std::string next_step_text(const Trace& trace, std::uint64_t step, TaskId task) {
  const auto event = std::ranges::find_if(trace.events, [&](const TraceEvent& it) {
    return it.is_step && it.step > step && it.task == task;
  });
  return event != trace.events.end() ? '"' + event->text + '"' : "what it does next";
}

std::string fault_text(const Trace& trace, std::uint64_t step, const Choice& choice) {
  // One power loss brings several faults, whose names may end in a number.
  const std::string_view name = choice.fault.name();
  const std::string_view kind =
      name.starts_with(loss_prefix) && trace.rules.recover ? name.substr(0, name.find('/')) : "";
  const auto event = std::ranges::find_if(trace.events, [&](const TraceEvent& it) {
    return it.is_fault && it.step >= step && it.text.starts_with(kind) &&
           (it.task == choice.task || it.text.starts_with("cancel"));
  });
  return event != trace.events.end() ? event->text : "a fault";
}

std::string decision_text(const Trace& failing, const Choice& taken, const Trace& passing,
                          const Choice& other, std::uint64_t step) {
  const std::string& task = failing.tasks[taken.task].name;
  switch (taken.kind) {
    case ChoiceKind::step:
      return fmt::format("step {} goes to {}, not to {}", step + 1, step_text(passing, step + 1),
                         step_text(failing, step + 1));
    case ChoiceKind::stall:
    case ChoiceKind::fault:
      return fmt::format("after step {}, {} is spared this: {}", step, task,
                         fault_text(failing, step, taken));
    case ChoiceKind::stale:
      return fmt::format("at step {}, {} sees a newer store", step, task);
    case ChoiceKind::spurious:
      return fmt::format("at step {}, nothing ends spuriously in {}", step, task);
    case ChoiceKind::action:
      return fmt::format("after step {}, {} leaves out {}", step, task,
                         next_step_text(failing, step, taken.task));
    case ChoiceKind::waiter:
      return fmt::format("at step {}, {} wakes another waiter", step, task);
    default:
      return fmt::format("after step {}, {} draws value number {} of {}, not number {}", step, task,
                         other.value + 1, static_cast<double>(taken.bound) + 1, taken.value + 1);
  }
}

}  // namespace

PassingRun contrast(const Trace& failing, Trace passing) {
  const auto [taken, other] = std::ranges::mismatch(failing.choices, passing.choices);
  if (taken == failing.choices.end() || other == passing.choices.end()) return {};
  const std::uint64_t shared = count_steps({failing.choices.begin(), taken});
  PassingRun run{decision_text(failing, *taken, passing, *other, shared), shared, passing.steps()};
  for (const TaskLabel& task : passing.tasks) run.tasks.push_back(task.name);
  for (TraceEvent& event : passing.events) {
    if (event.step >= shared && run.events.size() < most_events)
      run.events.push_back(std::move(event));
  }
  return run;
}

}  // namespace heddle::detail
