#include "record/contrast.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {
namespace {

constexpr std::size_t most_events = 2000;

/// Null if the run has ended by then.
const TraceEvent* step_in(const Trace& trace, std::uint64_t step) {
  const auto event = std::ranges::find_if(
      trace.events, [&](const TraceEvent& it) { return it.is_step && it.step == step; });
  return event != trace.events.end() ? &*event : nullptr;
}

std::string turn_text(const Trace& failing, const Trace& passing, std::uint64_t step) {
  const TraceEvent* good = step_in(passing, step);
  const TraceEvent* bad = step_in(failing, step);
  if (good == nullptr || bad == nullptr) return fmt::format("another task takes step {}", step);
  return fmt::format("{} takes step {} ({}) instead of {} ({})", passing.tasks[good->task].name,
                     step, good->text, failing.tasks[bad->task].name, bad->text);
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

/// What `task` does from `step` on, up to the point at which a drawn value has surely shown.
std::vector<std::string_view> next_texts(const Trace& trace, std::uint64_t step, TaskId task) {
  constexpr std::size_t most = 64;
  std::vector<std::string_view> texts;
  for (const TraceEvent& event : trace.events) {
    if (event.step >= step && event.task == task && texts.size() < most)
      texts.emplace_back(event.text);
  }
  return texts;
}

/// Such as "litres=399" and "litres=400", if the texts differ in nothing but such a word.
std::optional<std::string> differing_setting(std::string_view passing, std::string_view failing) {
  const auto ours = std::ranges::mismatch(passing, failing).in1;
  if (ours == passing.begin()) return std::nullopt;
  const std::size_t begin =
      passing.rfind(' ', static_cast<std::size_t>(ours - passing.begin()) - 1) + 1;
  const auto word = [&](std::string_view text) {
    return text.substr(begin, text.find(' ', begin) - begin);
  };
  if (std::find(passing.begin() + begin, ours, '=') == ours ||
      passing.substr(begin + word(passing).size()) != failing.substr(begin + word(failing).size()))
    return std::nullopt;
  return fmt::format("has {}, not {}", word(passing), word(failing));
}

/// The choice itself is only a number, so the value is taken from the first events that differ.
std::string value_text(const Trace& failing, const Trace& passing, std::uint64_t step,
                       TaskId task) {
  const std::vector<std::string_view> fails = next_texts(failing, step, task);
  const std::vector<std::string_view> passes = next_texts(passing, step, task);
  const auto [bad, good] = std::ranges::mismatch(fails, passes);
  if (bad == fails.end() && good == passes.end()) return "draws another value";
  if (bad == fails.end()) return fmt::format("goes on with \"{}\"", *good);
  if (good == passes.end()) return fmt::format("leaves out \"{}\"", *bad);
  if (const auto setting = differing_setting(*good, *bad)) return *setting;
  for (const std::string_view lead : {"choose -> ", "draw -> "}) {
    if (!good->starts_with(lead) || !bad->starts_with(lead)) continue;
    const auto [bad_use, good_use] = std::mismatch(bad + 1, fails.end(), good + 1, passes.end());
    const auto setting = bad_use != fails.end() && good_use != passes.end()
                             ? differing_setting(*good_use, *bad_use)
                             : std::nullopt;
    return setting.value_or(
        fmt::format("draws {}, not {}", good->substr(lead.size()), bad->substr(lead.size())));
  }
  return fmt::format("does \"{}\", not \"{}\"", *good, *bad);
}

std::string decision_text(const Trace& failing, const Choice& taken, const Trace& passing,
                          std::uint64_t step) {
  const std::string& task = failing.tasks[taken.task].name;
  switch (taken.kind) {
    case ChoiceKind::step:
      return turn_text(failing, passing, step + 1);
    case ChoiceKind::stall:
    case ChoiceKind::fault:
      return fmt::format("this fault of step {} does not strike: {}", step,
                         fault_text(failing, step, taken));
    case ChoiceKind::stale: {
      const TraceEvent* newer = step_in(passing, step);
      return fmt::format("step {} sees a newer store{}", step, newer ? ": " + newer->text : "");
    }
    case ChoiceKind::spurious:
      return fmt::format("at step {}, nothing ends spuriously in {}", step, task);
    case ChoiceKind::action:
      return fmt::format("after step {}, {} leaves out {}", step, task,
                         next_step_text(failing, step, taken.task));
    case ChoiceKind::waiter:
      return fmt::format("at step {}, {} wakes another waiter", step, task);
    default:
      return fmt::format("after step {}, {} {}", step, task,
                         value_text(failing, passing, step, taken.task));
  }
}

}  // namespace

PassingRun contrast(const Trace& failing, Trace passing) {
  const auto [taken, other] = std::ranges::mismatch(failing.choices, passing.choices);
  if (taken == failing.choices.end() || other == passing.choices.end()) return {};
  const std::uint64_t shared = count_steps({failing.choices.begin(), taken});
  PassingRun run{decision_text(failing, *taken, passing, shared), shared, passing.steps()};
  for (const TaskLabel& task : passing.tasks) run.tasks.push_back(task.name);
  for (TraceEvent& event : passing.events) {
    if (event.step >= shared && run.events.size() < most_events)
      run.events.push_back(std::move(event));
  }
  return run;
}

}  // namespace heddle::detail
