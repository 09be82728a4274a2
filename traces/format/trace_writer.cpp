#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "format/columns.hpp"
#include "format/compression.hpp"
#include "format/json_bytes.hpp"
#include "format/json_dump.hpp"
#include "format/json_text.hpp"
#include "format/trace.hpp"
#include "format/trace_lines.hpp"
#include "kernel/operation.hpp"

namespace heddle::detail {

const std::string_view release = HEDDLE_VERSION;

namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson pairs_of(const Overrides& pairs) {
  OrderedJson list = OrderedJson::array();
  for (const auto& [key, value] : pairs) list.push_back(OrderedJson::array({key, value}));
  return list;
}

OrderedJson faults_of(const Rules& rules) {
  OrderedJson faults = OrderedJson::array();
  for (const Fault& fault : rules.faults) {
    OrderedJson& entry = faults.emplace_back(OrderedJson{{"name", fault.name}});
    if (fault.chance) entry["chance"] = *fault.chance;
    if (fault.up_to) entry["up_to"] = fault.up_to->count();
    if (fault.until) entry["until"] = fault.until->count();
    if (fault.at_most) entry["at_most"] = *fault.at_most;
  }
  return faults;
}

/// In the file, a 0 before the offsets of the accesses says that unlocks are steps.
std::vector<std::uint64_t> racy_places_of(const ExtraSteps& extra) {
  std::vector<std::uint64_t> offsets = extra.racing_accesses;
  if (extra.unlocks) offsets.insert(offsets.begin(), 0);
  return offsets;
}

OrderedJson header_of(const Trace& trace, int version) {
  const Origin& origin = trace.origin;
  OrderedJson header{{"heddle_trace", version},
                     {"kind", origin.kind},
                     {"name", origin.name},
                     {"release", trace.written_by},
                     {"strategy", trace.strategy},
                     {"seed", std::to_string(trace.seed)},
                     {"run", trace.run},
                     {"found_steps", trace.found_steps},
                     {"rules",
                      {{"max_steps", trace.rules.max_steps},
                       {"start", trace.rules.start},
                       {"stack_size", trace.rules.stack_size},
                       {"spurious_wakeups", trace.rules.spurious_wakeups},
                       {"muted", trace.rules.muted},
                       {"max_stall", trace.rules.max_stall},
                       {"faults", faults_of(trace.rules)},
                       {"races", trace.rules.races},
                       {"suppressions", trace.rules.suppressions},
                       {"racy_places", racy_places_of(trace.rules.extra_steps)}}}};
  if (trace.shrinking_cut_short) header["shrinking_cut_short"] = true;
  // Left out at their defaults, since the header is also what identifies the work of a sweep.
  if (!trace.rules.step_limit_fails) header["rules"]["step_limit_fails"] = false;
  if (trace.rules.work_takes_time) header["rules"]["work_takes_time"] = true;
  if (trace.rules.simulates_io) header["rules"]["simulates_io"] = true;
  if (trace.rules.extra_steps.patient) header["rules"]["patient"] = true;
  if (const WeakAtomics weak = trace.rules.weak_atomics; weak != WeakAtomics::none)
    header["rules"]["weak_atomics"] = weak_atomics_names[static_cast<std::size_t>(weak)];
  if (trace.rules.extra_steps.stale_reads) header["rules"]["stale_reads"] = true;
  if (trace.rules.cpus != 0) header["rules"]["cpus"] = trace.rules.cpus;
  if (trace.rules.private_disk != 0) header["rules"]["private_disk"] = trace.rules.private_disk;
  if (trace.rules.framework != Framework::none)
    header["rules"]["framework"] = framework_names[static_cast<std::size_t>(trace.rules.framework)];
  if (trace.rules.recover) {
    header["rules"]["recover"] = *trace.rules.recover;
    header["rules"]["disk"] = disk_model_names[static_cast<std::size_t>(trace.rules.disk_model)];
  }
  if (origin.kind == "scenario") {
    header["scenario"] = {
        {"file", origin.file}, {"text", origin.text}, {"with", pairs_of(origin.with)}};
    if (!origin.program.empty()) header["scenario"]["program"] = origin.program;
    if (!origin.included.empty())
      header["scenario"]["included"] = pairs_of({origin.included.begin(), origin.included.end()});
    if (const TableRow& row = origin.row; row.number != 0) {
      header["scenario"]["row"] = {{"number", row.number},
                                   {"line", row.line},
                                   {"separator", std::string(1, row.separator)},
                                   {"cells", pairs_of(row.cells)}};
    }
  } else {
    header["program"] = {
        {"path", origin.program}, {"build_id", origin.build_id}, {"arguments", origin.arguments}};
    if (!origin.called_as.empty()) header["program"]["called_as"] = origin.called_as;
    if (!origin.folder.empty()) header["program"]["folder"] = origin.folder;
  }
  return header;
}

OrderedJson failure_of(const Trace& trace) {
  OrderedJson failure{{"failure", trace.property}, {"message", trace.message}};
  if (!trace.failed_at.code.empty()) failure["code"] = trace.failed_at.code;
  if (!trace.failed_at.line.empty()) failure["line"] = trace.failed_at.line;
  for (const ClientCall& call : trace.calls) {
    OrderedJson& entry = failure["calls"].emplace_back(
        OrderedJson{{"task", call.task}, {"text", call.text}, {"began", call.began}});
    if (call.returned != 0) entry["returned"] = call.returned;
    if (!call.result.empty()) entry["result"] = call.result;
    if (call.is_unexplained) entry["unexplained"] = true;
  }
  return failure;
}

std::string location_fields(const SourceLocation& at) {
  std::string fields;
  if (!at.code.empty()) fields += ",\"code\":" + json_string(at.code);
  if (!at.line.empty()) fields += ",\"line\":" + json_string(at.line);
  return fields;
}

std::string culprit_line(const Culprit& culprit) {
  std::string line = fmt::format(R"({{"culprit":{},"task":{}{})", json_string(culprit.doing),
                                 culprit.task, location_fields(culprit.at));
  if (culprit.waits_for) line += fmt::format(R"(,"waits_for":{})", *culprit.waits_for);
  if (culprit.step != 0) line += fmt::format(R"(,"step":{})", culprit.step);
  if (!culprit.frames.empty()) line += R"(,"frames":)" + dump_json(OrderedJson(culprit.frames));
  return line + '}';
}

/// Gathers the lines of a trace, and packs them in format 2.
class TraceText {
 public:
  explicit TraceText(bool packs) : packs_(packs) {}

  void add(const std::string& line) {
    constexpr std::size_t usual_block = std::size_t{1} << 20;
    if (!packs_) return add_as_it_is(line);
    if (waiting_.size() + line.size() >= usual_block) pack_waiting();
    if (line.size() >= largest_packed_block) return add_as_it_is(line);
    (waiting_ += line) += '\n';
  }

  /// The lines that follow are packed apart from the earlier ones, under this name.
  void begin(std::string_view part) {
    pack_waiting();
    part_ = part;
  }

  void add_as_it_is(std::string_view line) {
    checksum_.process_bytes(line.data(), line.size());
    (content_ += line) += '\n';
  }

  std::string finish() && {
    pack_waiting();
    content_ += fmt::format("{{\"end\":true,\"crc32\":{}}}\n", checksum_.checksum());
    return std::move(content_);
  }

 private:
  void pack_waiting() {
    // What is short stays readable, as the line of the failure nearly always does.
    constexpr std::size_t shortest_block = std::size_t{16} << 10;
    if (waiting_.size() >= shortest_block) {
      add_as_it_is(fmt::format(R"({{"packed":"{}","size":{},"deflate":"{}"}})", part_,
                               waiting_.size(), compress_to_text(waiting_)));
    } else {
      for (std::string_view rest = waiting_; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1))
        add_as_it_is(rest.substr(0, rest.find('\n')));
    }
    waiting_.clear();
  }

  bool packs_;
  std::string_view part_;
  std::string waiting_;
  std::string content_;
  boost::crc_32_type checksum_;
};

}  // namespace

std::string event_line(std::string_view key, const TraceEvent& event) {
  std::string line = fmt::format(R"({{"{}":"{}","step":{},"time":{},"task":{},"text":{}{})", key,
                                 event.is_step    ? "step"
                                 : event.is_fault ? "fault"
                                                  : "note",
                                 event.step, event.time, event.task, json_string(event.text),
                                 location_fields(event.at));
  if (event.woken_by != 0) line += fmt::format(R"(,"woken_by":{})", event.woken_by);
  if (event.role != EventRole::none)
    line += fmt::format(R"(,"role":"{}")", event_role_names[static_cast<std::size_t>(event.role)]);
  if (event.message != 0) line += fmt::format(R"(,"message":{})", event.message);
  return line + '}';
}

std::string choice_line(const Choice& choice) {
  std::string line = fmt::format(R"({{"choice":"{}","task":{},"bound":{},)",
                                 choice_kind_names[static_cast<std::size_t>(choice.kind)],
                                 choice.task, choice.bound);
  if (choice.kind == ChoiceKind::fault) {
    line += fmt::format(R"("fault":{},)", choice.fault.tag());
    if (choice.fault.has_name()) line += "\"name\":" + json_string(choice.fault.name()) + ',';
  }
  if (choice.kind != ChoiceKind::step) return line + fmt::format(R"("value":{}}})", choice.value);
  line += fmt::format(R"("op":"{}","object":{})", traits(choice.op).name, choice.value);
  if (choice.how != Switch::none)
    line += fmt::format(R"(,"switch":"{}")", switch_names[static_cast<std::size_t>(choice.how)]);
  return line + '}';
}

std::string json_string(std::string_view text) {
  const auto plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  return std::ranges::all_of(text, plain) ? fmt::format("\"{}\"", text)
                                          : dump_json(OrderedJson(text));
}

std::string valid_utf8(std::string_view text) { return OrderedJson::parse(json_string(text)); }

std::string portable_header(Trace trace) {
  Origin& origin = trace.origin;
  origin.file = origin.program = origin.called_as = origin.folder = "";
  origin.arguments.clear();
  return dump_json(header_of(trace, 1));
}

std::string serialize(const Trace& trace) {
  const bool is_long = trace.steps() >= fewest_packed_steps;
  TraceText text(is_long);
  const LineSink add = [&](const std::string& line) { text.add(line); };
  text.add_as_it_is(dump_with_bytes(header_of(trace, is_long ? 2 : 1)));
  text.begin("tasks");
  for (const TaskLabel& task : trace.tasks) {
    add(fmt::format(R"({{"spawned":{},"key":"{}"}})", json_string(task.name), task.key));
  }
  text.begin("failure");
  add(dump_with_bytes(failure_of(trace)));
  text.begin("details");
  for (const Culprit& culprit : trace.culprits) add(culprit_line(culprit));
  for (const CallStack& stack : trace.stacks)
    add(dump_json(OrderedJson{{"backtrace", stack.frames}, {"task", stack.task}}));
  if (!trace.output.empty()) add(dump_json(OrderedJson{{"output", trace.output}}));
  if (!trace.plain_scenario.empty())
    add(dump_json(OrderedJson{{"plain_scenario", trace.plain_scenario}}));
  if (is_long) {
    text.begin("choices");
    write_choice_columns(trace, add);
    text.begin("events");
    write_event_columns(trace, add);
    text.begin("details");
  } else {
    for (const Choice& choice : trace.choices) add(choice_line(choice));
    for (const TraceEvent& event : trace.events) add(event_line("event", event));
  }
  for (const Plot& plot : trace.plots) {
    OrderedJson line{{"plot", plot.name}, {"points", OrderedJson::array()}};
    if (!is_long) line["points"] = plot.points;
    if (plot.limit) line["limit"] = *plot.limit;
    add(dump_json(line));
    if (is_long) write_point_columns(plot, add);
  }
  for (const auto& [location, code] : trace.sources)
    add(dump_json(OrderedJson{{"source", location}, {"text", code}}));
  if (const PassingRun& run = trace.passing; !run.decision.empty()) {
    add(dump_json(OrderedJson{{"passing", run.decision},
                              {"shared_steps", run.shared_steps},
                              {"steps", run.steps},
                              {"tasks", run.tasks}}));
    for (const TraceEvent& event : run.events) add(event_line("passing_event", event));
  }
  return std::move(text).finish();
}

}  // namespace heddle::detail
