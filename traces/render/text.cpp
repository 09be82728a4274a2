#include "render/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "render/table.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t last_lines = 30;

struct Line {
  const TraceEvent* event;
  bool is_preempted = false;
};

/// A trace of release 0.1.0 has no roles.
bool is_detail(const TraceEvent& event) {
  return event.role == EventRole::detail || (event.is_step && event.text == "now");
}

bool is_landmark(const TraceEvent& event) {
  return event.is_fault || event.role == EventRole::crash || event.role == EventRole::lost_write ||
         event.role == EventRole::race;
}

bool is_wanted(const StoryFilter& filter, const std::string& task) {
  return filter.tasks.empty() || filter.tasks.contains(task);
}

/// How much of a scenario's steps a story has.
enum class Depth : std::uint8_t { operations, code, everything };

/// Details are left out, and so are steps below `depth`. What stands on either side of a preemption
/// stays, as do the locks of a deadlock.
std::vector<Line> lines_of(const Trace& trace, const StoryFilter& filter, Depth depth,
                           std::size_t& folded) {
  std::vector<Choice> steps;
  std::ranges::copy_if(trace.choices, std::back_inserter(steps),
                       [](const Choice& choice) { return choice.kind == ChoiceKind::step; });
  const bool keeps_locks = trace.property == "deadlock";

  std::vector<Line> lines;
  std::set<TaskId> preempted;
  bool hides_step = false;
  for (const TraceEvent& event : trace.events) {
    Line line{&event};
    bool is_pivot = false;
    if (event.is_step && event.step - 1 < steps.size()) {
      const std::size_t index = event.step - 1;
      const Choice& step = steps[index];
      const bool resumes = index == 0 || steps[index - 1].task != step.task;
      line.is_preempted = index + 1 < steps.size() && steps[index + 1].how == Switch::preempted;
      is_pivot = preempted.erase(step.task) != 0 || line.is_preempted;
      if (line.is_preempted) preempted.insert(step.task);
      const bool inner = step.op == Op::start || event.at.line.empty() ||
                         (depth == Depth::operations && !event.at.code.empty());
      const bool matters = step.op == Op::call || line.is_preempted ||
                           (resumes && !event.at.line.empty()) ||
                           (keeps_locks && step.op == Op::lock);
      hides_step = depth != Depth::everything && inner && !matters;
    }
    // Plain threads unlock and notify as part of the step before.
    const bool is_part_of_step =
        event.is_step || event.text.starts_with("unlock ") || event.text.starts_with("notify ");
    if ((hides_step && is_part_of_step) || !is_wanted(filter, trace.tasks[event.task].name))
      continue;
    const bool is_lock = event.text.starts_with("lock") || event.text.starts_with("unlock");
    if (is_detail(event) && !filter.details && !is_pivot && !(keeps_locks && is_lock)) {
      ++folded;
    } else {
      lines.push_back(line);
    }
  }
  return lines;
}

/// The last few, and those before them that the failure's message speaks of. An event that is null
/// stands for a gap.
std::vector<Line> abridged(const std::vector<Line>& lines) {
  constexpr std::size_t most_landmarks = 12;
  std::vector<Line> kept;
  std::size_t landmarks = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto is_near_landmark = [&] {
      return index + 1 < lines.size() && is_landmark(*lines[index + 1].event) &&
             lines[index].event->is_step && landmarks < most_landmarks;
    };
    const TraceEvent& event = *lines[index].event;
    if (index + last_lines >= lines.size() || event.role == EventRole::race || is_near_landmark() ||
        (is_landmark(event) && ++landmarks <= most_landmarks)) {
      kept.push_back(lines[index]);
    } else if (kept.empty() || kept.back().event != nullptr) {
      kept.push_back({nullptr});
    }
  }
  return kept;
}

template <class NameOf>
std::string events_table(const std::vector<Line>& lines, NameOf name_of_task) {
  std::vector<TableLine> table{{"step", "time", "task", "event"}};
  for (const auto& [event, is_preempted] : lines) {
    if (event == nullptr) {
      table.push_back({"..."});
      continue;
    }
    const char* label = event->is_fault                  ? "FAULT: "
                        : event->role == EventRole::race ? "ACCESS: "
                                                         : "";
    table.push_back({event->is_step ? std::to_string(event->step) : "", duration_text(event->time),
                     printable(name_of_task(event->task)),
                     label + printable(event->text) + (is_preempted ? "  <- then preempted" : ""),
                     printable(location_text(event->at))});
  }
  return table_text(table, 2);
}

std::string events_text(const Trace& trace, const StoryFilter& filter) {
  std::size_t folded = 0;
  const bool is_brief = !filter.whole && trace.origin.kind == "scenario";
  std::vector<Line> lines =
      lines_of(trace, filter, is_brief ? Depth::code : Depth::everything, folded);
  if (is_brief && lines.size() > last_lines)
    lines = lines_of(trace, filter, Depth::operations, folded);
  std::string text = events_table(filter.whole ? lines : abridged(lines),
                                  [&](TaskId task) { return trace.tasks[task].name; });
  if (filter.whole && folded != 0) {
    text += fmt::format("\n  --all adds {}, such as reads of the clock and inner locks.\n",
                        counted(folded, "detail"));
  }
  return text;
}

std::string passing_text(const Trace& trace, const StoryFilter& filter) {
  const PassingRun& run = trace.passing;
  if (run.decision.empty()) return "";
  std::string text = "\n  It passes if " + printable(run.decision) + ".\n";
  if (!filter.whole) return text;
  std::vector<Line> lines;
  for (const TraceEvent& event : run.events) {
    const bool is_decision = event.is_step && event.step == run.shared_steps + 1;
    if (is_wanted(filter, run.tasks[event.task]) &&
        (filter.details || is_decision || !is_detail(event)))
      lines.push_back({&event});
  }
  return fmt::format("{}  That run has {}, and goes on like this:\n\n{}", text,
                     counted(run.steps, "step"),
                     events_table(lines, [&](TaskId task) { return run.tasks[task]; }));
}

std::string plain_scenario_text(std::string_view scenario) {
  if (scenario.empty()) return "";
  if (scenario.ends_with('\n')) scenario.remove_suffix(1);
  return fmt::format(
      "\n  As a scenario to save, which heddle show --format scenario prints too:\n\n    {}\n",
      indented(scenario, 4));
}

std::string stacks_text(const Trace& trace, const StoryFilter& filter) {
  constexpr std::size_t most_stacks = 12;
  // The stacks that matter to a race are those of its accesses, which the summary has.
  const auto has_stack = [](const Culprit& culprit) { return !culprit.frames.empty(); };
  if (!filter.whole && std::ranges::any_of(trace.culprits, has_stack)) return "";
  std::string text;
  for (std::size_t index = 0; index < trace.stacks.size(); ++index) {
    if (!filter.whole && index == most_stacks) {
      text += fmt::format("  heddle show has {} more backtraces\n", trace.stacks.size() - index);
      break;
    }
    const CallStack& stack = trace.stacks[index];
    const std::string& task = trace.tasks[stack.task].name;
    if (stack.frames.empty() || !is_wanted(filter, task)) continue;
    text += fmt::format("{}  backtrace of {}\n", text.empty() ? "\n" : "", printable(task));
    for (const std::string& frame : stack.frames) text += "    " + printable(frame) + '\n';
  }
  return text;
}

std::string output_text(const Trace& trace, bool whole) {
  constexpr std::size_t most_output = 4000;
  std::string_view output = trace.output;
  if (output.empty()) return "";
  if (output.ends_with('\n')) output.remove_suffix(1);
  const bool cut = !whole && output.size() > most_output;
  return fmt::format("\n  {}output of this run\n    {}\n", cut ? "the end of the " : "",
                     indented(cut ? output.substr(output.size() - most_output) : output, 4));
}

}  // namespace

std::string provenance(const Trace& trace) {
  const std::string found = trace.run == 0
                                ? fmt::format("seed {}, from a saved failure", trace.seed)
                                : fmt::format("seed {}, run {}", trace.seed, trace.run);
  if (trace.choices.empty() && trace.found_steps != 0)
    return fmt::format("{}; {} steps, too many for a trace", found, trace.found_steps);
  const std::string length =
      trace.found_steps > trace.steps()
          ? fmt::format("shrunk from {} steps to {}", trace.found_steps, trace.steps())
          : counted(trace.steps(), "step");
  return fmt::format(
      "{}; {}, with {}{}", found, length, counted(count_preemptions(trace.choices), "preemption"),
      trace.shrinking_cut_short ? "; shrinking ran out of budget, so a larger --shrink-runs or "
                                  "HEDDLE_SHRINK_RUNS may give a simpler run"
                                : "");
}

std::string title_of(const Origin& origin) {
  std::string details = origin.file;
  for (const auto& [key, value] : origin.with) details += fmt::format(", {}={}", key, value);
  return printable(details.empty() ? origin.name : fmt::format("{}  ({})", origin.name, details));
}

std::string render_summary(const Trace& trace) {
  return fmt::format("  {}: {}\n  {}\n", printable(trace.property),
                     indented(full_message(trace), 4), provenance(trace));
}

std::string render_steps(const Trace& trace, const StoryFilter& filter) {
  if (trace.choices.empty() && trace.found_steps != 0) return "";
  return calls_text(trace, filter.whole) + events_text(trace, filter) +
         passing_text(trace, filter) + stacks_text(trace, filter) +
         output_text(trace, filter.whole) + plain_scenario_text(trace.plain_scenario);
}

std::string render_story(const Trace& trace, const StoryFilter& filter) {
  return render_summary(trace) + '\n' + render_steps(trace, filter);
}

}  // namespace heddle::detail
