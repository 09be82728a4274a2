#include "render/perfetto.hpp"

#include <fmt/format.h>

#include <cmath>

#include "format/json_text.hpp"
#include "render/annotations.hpp"
#include "render/text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

// Many steps share one virtual instant, and hours may lie between two. So the axis counts steps:
// step N starts at N ms, and the virtual time is among its arguments.
constexpr std::uint64_t step_pitch = 1000;
constexpr std::uint64_t step_length = 900;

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
    for (const TraceEvent& event : all) {
      const std::uint64_t start = event.step * step_pitch;
      const std::string details =
          fmt::format(R"("step":{},"time":"{}","time_ns":"{}"{})", event.step,
                      duration_text(event.time), event.time, location_fields(event.at));
      if (!event.is_step) {
        mark(event.is_fault ? "fault" : "note", (event.is_fault ? "FAULT: " : "") + event.text,
             event.task, start + step_length / 2, details);
        continue;
      }
      slice("step", event.text, event.task, start, details);
      if (const auto waker = task_of_step.find(event.woken_by); waker != task_of_step.end())
        flow("wakes", waker->second, waker->first * step_pitch, event.task, start);
      if (failing && annotations_.preempted_after(event))
        mark("preemption", "preempted", event.task, start + step_length - 1, details);
      task_of_step.emplace(event.step, event.task);
    }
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
      slice("culprit", culprit.doing, culprit.task, end,
            fmt::format(R"("step":{}{})", trace.steps(), location_fields(culprit.at)));
    }
  }

  void decision(const PassingRun& run) {
    add('i', "It passes if " + run.decision, 0, run.shared_steps * step_pitch + step_length,
        R"("cat":"decision","s":"p")");
  }

 private:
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
             std::string_view details) {
    add('X', name, task, time,
        fmt::format(R"("cat":"{}","dur":{},"args":{{{}}})", category, step_length, details));
  }

  void mark(std::string_view category, std::string_view name, TaskId task, std::uint64_t time,
            std::string_view details) {
    add('i', name, task, time,
        fmt::format(R"("cat":"{}","s":"t","args":{{{}}})", category, details));
  }

  /// Each end binds to the slice that encloses it, so it lies just inside one.
  void flow(std::string_view name, TaskId from, std::uint64_t left, TaskId to,
            std::uint64_t arrived) {
    // The length so far is an id that no other flow has, in either process.
    const std::string link = fmt::format(R"("cat":"wake","id":{})", json_.size());
    add('s', name, from, left + 1, link);
    add('f', name, to, arrived + 1, link + R"(,"bp":"e")");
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
};

}  // namespace

std::string render_perfetto(const Trace& trace) {
  const Annotations annotations(trace);
  std::string json = R"({"displayTimeUnit":"ms","traceEvents":[)";

  std::vector<std::string> tasks;
  for (const TaskLabel& task : trace.tasks) tasks.push_back(task.name);
  TracedRun failing(json, 1, annotations);
  failing.name("failing run: " + title_of(trace.origin), tasks);
  failing.events(trace.events, true);
  for (const Plot& plot : trace.plots) failing.plot(plot);
  failing.failure(trace);

  if (!trace.passing.decision.empty()) {
    TracedRun passing(json, 2, annotations);
    passing.name("nearest passing run", trace.passing.tasks);
    passing.events(trace.passing.events, false);
    passing.decision(trace.passing);
  }
  return json + "\n]}\n";
}

}  // namespace heddle::detail
