#include "render/perfetto.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "format/json_text.hpp"
#include "render/annotations.hpp"
#include "render/failure_text.hpp"
#include "render/text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

// Many steps share one virtual instant, and hours may lie between two. So the axis counts steps:
// step N starts at N ms, and the virtual time is among its arguments.
constexpr std::uint64_t step_pitch = 1000;
constexpr std::uint64_t step_length = 900;
// The notes of a step follow one another within it, so that a flow can tell them apart.
constexpr std::uint64_t first_note = step_length / 2;
constexpr std::uint64_t note_pitch = 10;
constexpr std::uint64_t last_note = step_length - 2 * note_pitch;

bool is_marked(const TraceEvent& event) {
  return event.role == EventRole::crash || event.role == EventRole::lost_write ||
         event.role == EventRole::race;
}

/// One run, as one process.
class TracedRun {
 public:
  TracedRun(std::string& json, int id, const Annotations& annotations)
      : json_(json), id_(id), annotations_(annotations) {}

  void name(const std::string& title, const std::vector<std::string>& tasks) {
    add('M', "process_name", 0, 0, fmt::format(R"("args":{{"name":{}}})", json_line(title)));
    for (TaskId task = 0; task < tasks.size(); ++task) {
      add('M', "thread_name", task, 0,
          fmt::format(R"("args":{{"name":{}}})", json_line(tasks[task])));
      add('M', "thread_sort_index", task, 0, fmt::format(R"("args":{{"sort_index":{}}})", task));
    }
  }

  void events(const std::vector<TraceEvent>& all, bool failing) {
    std::map<std::uint64_t, TaskId> task_of_step;
    std::uint64_t notes = 0;
    for (const TraceEvent& event : all) {
      const std::uint64_t start = event.step * step_pitch;
      const std::string details = details_of(event);
      if (!event.is_step) {
        note(event, start + std::min(first_note + notes++ * note_pitch, last_note), details);
        continue;
      }
      notes = 0;
      slice("step", event.text, event.task, start, step_length, details);
      if (const auto waker = task_of_step.find(event.woken_by); waker != task_of_step.end())
        flow("wake", "wakes", {waker->second, waker->first * step_pitch}, {event.task, start});
      if (is_marked(event)) note(event, start, details);
      follow_message(event, start);
      if (failing && annotations_.preempted_after(event))
        mark("preemption", "preempted", event.task, start + step_length - 1, details);
      task_of_step.emplace(event.step, event.task);
    }
  }

  /// Marks each message that no task got. Only a run that the trace holds to its end can tell.
  void unreceived_messages() {
    for (const auto& [number, sent] : sent_) {
      if (received_.contains(number)) continue;
      mark("unreceived", "never received", sent.task, sent.time,
           fmt::format(R"("message":{})", number));
    }
  }

  /// A client's calls may overlap, which the slices of a thread may not, so these are asynchronous.
  void call(const ClientCall& call, const std::string& client, std::uint64_t steps) {
    const std::string name =
        fmt::format("{}{}: {}{}{}", call.is_unexplained ? "UNEXPLAINED: " : "", client, call.text,
                    call.result.empty() ? "" : " -> ", call.result);
    const std::string link = fmt::format(R"("cat":"call","id":{})", json_.size());
    const std::uint64_t last = std::max(call.returned == 0 ? steps : call.returned, call.began);
    add('b', name, call.task, call.began * step_pitch, link);
    add('e', name, call.task, last * step_pitch + step_length, link);
  }

  void plot(const Plot& plot) {
    const bool limited = plot.limit && std::isfinite(*plot.limit);
    const std::string limit = limited ? fmt::format(R"(,"limit":{})", *plot.limit) : "";
    for (const auto& [step, value] : plot.points) {
      if (!std::isfinite(value)) continue;
      add('C', plot.name, 0, step * step_pitch,
          fmt::format(R"("args":{{"value":{}{}}})", value, limit));
    }
  }

  void failure(const Trace& trace) {
    const std::uint64_t end = (trace.steps() + 1) * step_pitch;
    add('i', "FAILED: " + trace.property, 0, end,
        fmt::format(R"("cat":"failure","s":"p","args":{{"message":{}{}}})",
                    json_string(full_message(trace)), location_fields(trace.failed_at)));
    for (const Culprit& culprit : trace.culprits) {
      std::string details =
          fmt::format(R"("step":{}{})", culprit.step == 0 ? trace.steps() : culprit.step,
                      location_fields(culprit.at));
      for (std::size_t depth = 0; depth < culprit.frames.size(); ++depth)
        details += fmt::format(R"(,"frame {:02}":{})", depth, json_line(culprit.frames[depth]));
      std::string doing = culprit.doing;
      if (!culprit.at.code.empty()) doing.insert(end_of_action(doing), " at " + culprit.at.code);
      if (culprit.step == 0) {
        slice("culprit", doing, culprit.task, end, step_length, details);
      } else {
        mark("culprit", doing, culprit.task, culprit.step * step_pitch + last_note, details);
      }
    }
  }

  void decision(const PassingRun& run) {
    add('i', "It passes if " + run.decision, 0, run.shared_steps * step_pitch + step_length,
        R"("cat":"decision","s":"p")");
  }

 private:
  /// Where a slice starts.
  struct SliceStart {
    TaskId task = 0;
    std::uint64_t time = 0;
  };

  void note(const TraceEvent& event, std::uint64_t time, std::string_view details) {
    const std::string name = (event.is_fault ? "FAULT: " : "") + event.text;
    const std::string_view kind = event.is_fault ? "fault" : "note";
    if (event.role == EventRole::send || event.role == EventRole::receive) {
      // A flow needs a slice at each end, and the step may be another task's.
      slice(kind, name, event.task, time, note_pitch - 1, details);
      follow_message(event, time);
    } else if (is_marked(event)) {
      // A list of categories, so that a crash which is a fault is still found among the faults.
      mark(fmt::format("{},{}", kind, role_text(event)), name, event.task, time, details);
    } else {
      mark(kind, name, event.task, time, details);
    }
  }

  void follow_message(const TraceEvent& event, std::uint64_t time) {
    if (event.message == 0) return;
    if (event.role == EventRole::send) sent_.emplace(event.message, SliceStart{event.task, time});
    const auto sent = sent_.find(event.message);
    if (event.role != EventRole::receive || sent == sent_.end()) return;
    received_.insert(event.message);
    flow("message", "message", sent->second, {event.task, time});
  }

  [[nodiscard]] std::string details_of(const TraceEvent& event) const {
    std::string details =
        fmt::format(R"("step":{},"time":"{}","time_ns":"{}"{})", event.step,
                    duration_text(event.time), event.time, location_fields(event.at));
    if (event.role != EventRole::none) details += fmt::format(R"(,"role":"{}")", role_text(event));
    if (event.message != 0) details += fmt::format(R"(,"message":{})", event.message);
    return details;
  }

  /// Perfetto takes thread 0 for the idle thread, and a thread whose number is that of a process
  /// for its main one. A number also names one thread across processes.
  [[nodiscard]] std::uint64_t thread(TaskId task) const {
    constexpr std::uint64_t threads_per_process = 10'000'000;
    return id_ * threads_per_process + task;
  }

  void add(char phase, std::string_view name, TaskId task, std::uint64_t time,
           std::string_view rest) {
    json_ += json_.ends_with('[') ? "\n" : ",\n";
    json_ += fmt::format(R"({{"ph":"{}","name":{},"pid":{},"tid":{},"ts":{},{}}})", phase,
                         json_line(name), id_, thread(task), time, rest);
  }

  void slice(std::string_view category, std::string_view name, TaskId task, std::uint64_t time,
             std::uint64_t length, std::string_view details) {
    add('X', name, task, time,
        fmt::format(R"("cat":"{}","dur":{},"args":{{{}}})", category, length, details));
  }

  void mark(std::string_view category, std::string_view name, TaskId task, std::uint64_t time,
            std::string_view details) {
    add('i', name, task, time,
        fmt::format(R"("cat":"{}","s":"t","args":{{{}}})", category, details));
  }

  /// Each end binds to the slice that encloses it, so it lies just inside one.
  void flow(std::string_view category, std::string_view name, SliceStart from, SliceStart to) {
    // The length so far is an id that no other flow has, in either process.
    const std::string link = fmt::format(R"("cat":"{}","id":{})", category, json_.size());
    add('s', name, from.task, from.time + 1, link);
    add('f', name, to.task, to.time + 1, link + R"(,"bp":"e")");
  }

  [[nodiscard]] std::string location_fields(const SourceLocation& at) const {
    std::string fields;
    for (const auto& [key, where] : {std::pair{"line", &at.line}, std::pair{"code", &at.code}}) {
      if (where->empty()) continue;
      fields += fmt::format(R"(,"{}":{})", key, json_line(*where));
      if (const std::string_view text = annotations_.source(*where); !text.empty())
        fields += fmt::format(R"(,"{}_text":{})", key, json_line(text));
    }
    return fields;
  }

  std::string& json_;
  int id_;
  const Annotations& annotations_;
  std::map<std::uint64_t, SliceStart> sent_;  ///< By the number of the message.
  std::set<std::uint64_t> received_;
};

}  // namespace

std::string render_perfetto(const Trace& trace) {
  const Annotations annotations(trace);
  std::string json = R"({"displayTimeUnit":"ms","traceEvents":[)";

  const std::vector<std::string> tasks = lane_names(trace.tasks);
  TracedRun failing(json, 1, annotations);
  failing.name("failing run: " + title_of(trace.origin), tasks);
  failing.events(trace.events, true);
  failing.unreceived_messages();
  const std::uint64_t steps = trace.steps();
  for (const ClientCall& call : trace.calls) failing.call(call, tasks[call.task], steps);
  for (const Plot& plot : trace.plots) failing.plot(plot);
  failing.failure(trace);

  if (!trace.passing.decision.empty()) {
    TracedRun passing(json, 2, annotations);
    passing.name("nearest passing run", lane_names(trace.passing.tasks));
    passing.events(trace.passing.events, false);
    passing.decision(trace.passing);
  }
  return json + "\n]}\n";
}

}  // namespace heddle::detail
