#include "render/failure_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "render/table.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

constexpr std::string_view own_locks = "; it holds ";

std::string suffix(const SourceLocation& at) {
  const std::string location = location_text(at);
  return location.empty() ? "" : " at " + location;
}

/// Gives each store that a note on weak memory names a line of its own.
std::string in_clauses(std::string note) {
  for (const std::string_view clause : {" returned ", " though ", " put "}) {
    if (const std::size_t at = note.find(clause); at != std::string::npos) note.insert(at, "\n ");
  }
  return note;
}

std::string culprit_text(const Trace& trace, const Culprit& culprit) {
  constexpr std::size_t most_frames = 12;
  std::string doing = culprit.doing;
  const std::string& task = trace.tasks[culprit.task].name;
  doing.insert(end_of_action(doing), suffix(culprit.at));
  // After another task's name, "it" could be either.
  if (const std::size_t at = doing.find(own_locks); at != std::string::npos && culprit.step == 0)
    doing.replace(at, own_locks.size(), fmt::format("\n  {} holds ", task));
  std::string text = fmt::format(
      "\n{}{} {}", culprit.step != 0 ? fmt::format("in step {}, ", culprit.step) : "", task, doing);
  for (std::size_t index = 0; index < std::min(culprit.frames.size(), most_frames); ++index)
    text += "\n    " + culprit.frames[index];
  if (culprit.frames.size() > most_frames)
    text += "\n    and " + counted(culprit.frames.size() - most_frames, "more frame");
  return text;
}

/// The call of a client within which it sent the message that `fault` has hit.
std::string call_around(const Trace& trace, const TraceEvent& fault) {
  const auto call = std::ranges::find_if(trace.calls, [&](const ClientCall& it) {
    return fault.message != 0 && it.task == fault.task && it.began < fault.step &&
           fault.step <= it.returned;
  });
  return call != trace.calls.end() ? fmt::format(", within its call \"{}\"", call->text) : "";
}

std::string fault_text(const Trace& trace, const TraceEvent& event) {
  const std::string& task = trace.tasks[event.task].name;
  // Only a run that has been shrunk to the end is known to need all that it has.
  const char* verb = trace.shrinking_cut_short ? "has" : "needs";
  if (event.text.starts_with(weak_memory_prefix)) {
    return fmt::format("\n{} weak memory in {}: {}", verb, task,
                       in_clauses(event.text.substr(weak_memory_prefix.size())));
  }
  const std::string place = suffix(event.at);
  if (!event.is_fault)
    return fmt::format("\n  {}{}{}", event.text, place.empty() ? "" : ",", place);
  return fmt::format("\n{} this fault in {} at {} (step {}): {}{}{}{}", verb, task,
                     duration_text(event.time), event.step, event.text, call_around(trace, event),
                     place.empty() ? "" : ",", place);
}

}  // namespace

std::string location_text(const SourceLocation& at) {
  if (at.line.empty() || at.code.empty()) return at.line + at.code;
  return fmt::format("{} ({})", at.line, at.code);
}

std::size_t end_of_action(std::string_view doing) {
  return std::min({doing.find(", held "), doing.find(own_locks), doing.size()});
}

std::string full_message(const Trace& trace) {
  constexpr std::size_t most_faults = 10;
  std::string message = trace.message;
  if (const std::string at = suffix(trace.failed_at);
      !at.empty() && !message.starts_with(location_text(trace.failed_at) + ':'))
    message += '\n' + at.substr(1);
  for (const Culprit& culprit : trace.culprits) message += culprit_text(trace, culprit);
  std::size_t faults = 0;
  for (const TraceEvent& event : trace.events) {
    if ((event.is_fault || event.role == EventRole::lost_write) && ++faults <= most_faults)
      message += fault_text(trace, event);
  }
  if (faults > most_faults) message += fmt::format("\nand {} more", faults - most_faults);
  return message;
}

std::string calls_text(const Trace& trace, bool whole) {
  constexpr std::size_t most_calls = 20;
  if (trace.calls.empty()) return "";
  std::map<std::uint64_t, Nanos> times;
  for (const ClientCall& call : trace.calls) times[call.began] = times[call.returned] = 0;
  for (const TraceEvent& event : trace.events) {
    if (const auto time = times.find(event.step); time != times.end()) time->second = event.time;
  }
  const auto when = [&](std::uint64_t step) {
    return step == 0 ? "" : fmt::format("step {}, {}", step, duration_text(times[step]));
  };
  std::vector<TableLine> lines{{"client", "call", "result", "began", "returned"}};
  const std::size_t first =
      whole ? 0 : trace.calls.size() - std::min(trace.calls.size(), most_calls);
  if (first != 0) lines.push_back({"..."});
  for (std::size_t index = 0; index < trace.calls.size(); ++index) {
    const ClientCall& call = trace.calls[index];
    if (index < first && !call.is_unexplained) continue;
    lines.push_back({printable(trace.tasks[call.task].name), printable(call.text),
                     call.result.empty() ? "unknown" : printable(call.result), when(call.began),
                     when(call.returned), call.is_unexplained ? "<- no order explains this" : ""});
  }
  return table_text(lines, 0) + '\n';
}

}  // namespace heddle::detail
