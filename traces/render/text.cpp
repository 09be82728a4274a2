#include "render/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "render/words.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t most_rows = 30;
constexpr std::size_t widest_column = 60;

using Row = std::array<std::string, 5>;

std::string location_text(const SourceLocation& at) {
  if (at.line.empty() || at.code.empty()) return at.line + at.code;
  return fmt::format("{} ({})", at.line, at.code);
}

std::string suffix(const SourceLocation& at) {
  const std::string location = location_text(at);
  return location.empty() ? "" : " at " + location;
}

Row row_of(const TraceEvent& event, const std::string& task, const char* remark) {
  return {event.is_step ? std::to_string(event.step) : "", duration_text(event.time),
          printable(task), (event.is_fault ? "FAULT: " : "") + printable(event.text) + remark,
          printable(location_text(event.at))};
}

/// The rows of the events. Unless all are wanted, a scenario's story leaves out the steps inside
/// its operations, but for those on either side of a switch between tasks.
std::vector<Row> rows_of(const Trace& trace, bool every_event) {
  std::vector<Choice> steps;
  std::ranges::copy_if(trace.choices, std::back_inserter(steps),
                       [](const Choice& choice) { return choice.kind == ChoiceKind::step; });
  const bool brief = !every_event && trace.origin.kind == "scenario";

  std::vector<std::pair<const TraceEvent*, const char*>> shown;
  bool hides_step = false;
  for (const TraceEvent& event : trace.events) {
    const char* remark = "";
    if (event.is_step && event.step - 1 < steps.size()) {
      const std::size_t index = event.step - 1;
      const Choice& step = steps[index];
      const bool resumes = index == 0 || steps[index - 1].task != step.task;
      const bool interrupted =
          index + 1 < steps.size() && steps[index + 1].how == Switch::preempted;
      const bool inner = step.op == Op::start || !event.at.code.empty() || event.at.line.empty();
      const bool matters =
          step.op == Op::call || interrupted || (resumes && !event.at.line.empty());
      hides_step = brief && inner && !matters;
      if (interrupted) remark = "  <- then preempted";
    }
    // Plain threads unlock and notify as part of the step before.
    const bool is_part_of_step =
        event.is_step || event.text.starts_with("unlock ") || event.text.starts_with("notify ");
    if (!hides_step || !is_part_of_step) shown.emplace_back(&event, remark);
  }

  std::vector<Row> rows{{"step", "time", "task", "event", ""}};
  const std::size_t count = every_event ? shown.size() : std::min(shown.size(), most_rows);
  if (count < shown.size()) rows.push_back({"...", "", "", "", ""});
  for (const auto& [event, remark] : std::span(shown).last(count))
    rows.push_back(row_of(*event, trace.tasks[event->task].name, remark));
  return rows;
}

std::string table(const std::vector<Row>& rows) {
  std::array<std::size_t, 4> widths{};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::clamp(width_of(row[column]), widths[column], widest_column);
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line =
        fmt::format("  {:>{}}  {:>{}}  {}  {}  {}", row[0], widths[0], row[1], widths[1],
                    padded(row[2], widths[2]), padded(row[3], widths[3]), row[4]);
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string passing_text(const Trace& trace, bool whole) {
  const PassingRun& run = trace.passing;
  if (run.decision.empty()) return "";
  std::string text = "\n  It passes if " + printable(run.decision) + ".\n";
  if (!whole) return text;
  std::vector<Row> rows{{"step", "time", "task", "event", ""}};
  for (const TraceEvent& event : run.events)
    rows.push_back(row_of(event, run.tasks[event.task], ""));
  return fmt::format("{}  That run has {}, and goes on like this:\n\n{}", text,
                     counted(run.steps, "step"), table(rows));
}

std::string plain_scenario_text(std::string_view scenario) {
  if (scenario.empty()) return "";
  if (scenario.ends_with('\n')) scenario.remove_suffix(1);
  return fmt::format(
      "\n  As a scenario to save, which heddle show --format scenario prints too:\n\n    {}\n",
      indented(scenario, 4));
}

std::string stacks_and_output(const Trace& trace, bool whole) {
  constexpr std::size_t most_stacks = 12;
  constexpr std::size_t most_output = 4000;
  std::string text;
  for (std::size_t index = 0; index < trace.stacks.size(); ++index) {
    if (!whole && index == most_stacks) {
      text += fmt::format("  heddle show has {} more backtraces\n", trace.stacks.size() - index);
      break;
    }
    const CallStack& stack = trace.stacks[index];
    if (stack.frames.empty()) continue;
    text += fmt::format("{}  backtrace of {}\n", text.empty() ? "\n" : "",
                        printable(trace.tasks[stack.task].name));
    for (const std::string& frame : stack.frames) text += "    " + printable(frame) + '\n';
  }
  std::string_view output = trace.output;
  if (output.empty()) return text;
  if (output.ends_with('\n')) output.remove_suffix(1);
  const bool cut = !whole && output.size() > most_output;
  return text + fmt::format("\n  {}output of this run\n    {}\n", cut ? "the end of the " : "",
                            indented(cut ? output.substr(output.size() - most_output) : output, 4));
}

/// Gives each store that a note on weak memory names a line of its own.
std::string in_clauses(std::string note) {
  for (const std::string_view clause : {" returned ", " though ", " put "}) {
    if (const std::size_t at = note.find(clause); at != std::string::npos) note.insert(at, "\n ");
  }
  return note;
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
  return fmt::format("{}; {}, with {}", found, length,
                     counted(count_preemptions(trace.choices), "preemption"));
}

std::string title_of(const Origin& origin) {
  std::string details = origin.file;
  for (const auto& [key, value] : origin.with) details += fmt::format(", {}={}", key, value);
  return printable(details.empty() ? origin.name : fmt::format("{}  ({})", origin.name, details));
}

std::string full_message(const Trace& trace) {
  std::string message = trace.message;
  if (const std::string at = suffix(trace.failed_at);
      !at.empty() && !message.starts_with(location_text(trace.failed_at) + ':'))
    message += '\n' + at.substr(1);
  for (const Culprit& culprit : trace.culprits) {
    message +=
        fmt::format("\n{} {}{}", trace.tasks[culprit.task].name, culprit.doing, suffix(culprit.at));
  }
  constexpr std::size_t most_faults = 10;
  std::size_t faults = 0;
  for (const TraceEvent& event : trace.events) {
    if (!event.is_fault || ++faults > most_faults) continue;
    if (event.text.starts_with(weak_memory_prefix)) {
      message += fmt::format("\nit takes weak memory in {}: {}", trace.tasks[event.task].name,
                             in_clauses(event.text.substr(weak_memory_prefix.size())));
      continue;
    }
    message +=
        fmt::format("\nit takes a fault in {}: {}", trace.tasks[event.task].name, event.text);
    // For the disk's faults, the line is what has to be mended.
    if (trace.rules.private_disk != 0 && !event.at.code.empty()) message += ',' + suffix(event.at);
  }
  if (faults > most_faults) message += fmt::format("\nand {} more", faults - most_faults);
  return message;
}

std::string render_summary(const Trace& trace) {
  return fmt::format("  {}: {}\n  {}\n", printable(trace.property),
                     indented(full_message(trace), 4), provenance(trace));
}

std::string render_steps(const Trace& trace, bool every_event) {
  if (trace.choices.empty() && trace.found_steps != 0) return "";
  return table(rows_of(trace, every_event)) + passing_text(trace, every_event) +
         stacks_and_output(trace, every_event) + plain_scenario_text(trace.plain_scenario);
}

std::string render_story(const Trace& trace, bool every_event) {
  return render_summary(trace) + '\n' + render_steps(trace, every_event);
}

}  // namespace heddle::detail
