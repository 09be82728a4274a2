#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <charconv>
#include <fstream>
#include <nlohmann/json.hpp>

#include "format/column_reader.hpp"
#include "format/compression.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "format/json_bytes.hpp"
#include "format/trace.hpp"
#include "format/trace_fields.hpp"
#include "kernel/operation.hpp"

namespace heddle::detail {
namespace {

using trace_fields::Damage;
using trace_fields::field;
using trace_fields::Json;
using trace_fields::number;
using trace_fields::read_choice;
using trace_fields::read_event;
using trace_fields::text;

constexpr std::uint64_t largest_trace = std::uint64_t{2} << 30;
constexpr int deepest_nesting = 9;

/// Seeds and keys are strings, because many JSON readers round numbers above 2^53.
std::uint64_t wide_number(const Json& object, const char* key) {
  const std::string digits = text(object, key);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || *end != '\0') throw Damage{fmt::format("\"{}\" is no number", key)};
  return value;
}

template <class Item>
std::vector<Item> list(const Json& object, const char* key) {
  try {
    return field(object, key, Json::value_t::array).get<std::vector<Item>>();
  } catch (const Json::exception&) {
    throw Damage{fmt::format("\"{}\" has an entry of the wrong type", key)};
  }
}

template <class Enum>
Enum named(const Json& object, const char* key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text(object, key));
  if (found == names.end()) throw Damage{fmt::format("this kind of \"{}\" is unknown", key)};
  return static_cast<Enum>(found - names.begin());
}

std::uint64_t number_or_0(const Json& object, const char* key) {
  return object.contains(key) ? number(object, key) : 0;
}

bool flag_or(const Json& object, const char* key, bool absent) {
  return object.contains(key) ? field(object, key, Json::value_t::boolean).get<bool>() : absent;
}

SourceLocation location(const Json& line) {
  return {line.contains("code") ? text(line, "code") : "",
          line.contains("line") ? text(line, "line") : ""};
}

Fault read_fault(const Json& entry) {
  Fault fault{text(entry, "name")};
  if (entry.contains("chance")) fault.chance = field(entry, "chance", Json::value_t::number_float);
  if (entry.contains("up_to")) fault.up_to = Clock::duration(number(entry, "up_to", never));
  if (entry.contains("until")) fault.until = Clock::duration(number(entry, "until", never));
  if (entry.contains("at_most")) fault.at_most = number(entry, "at_most");
  return fault;
}

TableRow read_row(const Json& row) {
  TableRow read{.number = number(row, "number"),
                .line = static_cast<std::uint32_t>(number(row, "line", UINT32_MAX)),
                .cells = list<Overrides::value_type>(row, "cells")};
  const std::string separator = text(row, "separator");
  if (separator.size() != 1 || separator[0] == '\0') throw Damage{"the separator is no character"};
  read.separator = separator[0];
  return read;
}

void read_header(const Json& header, Trace& trace) {
  Origin& origin = trace.origin;
  origin.kind = text(header, "kind");
  origin.name = text(header, "name");
  trace.written_by = text(header, "release");
  trace.strategy = text(header, "strategy");
  trace.seed = wide_number(header, "seed");
  trace.run = number(header, "run");
  trace.found_steps = number(header, "found_steps");
  trace.shrinking_cut_short = flag_or(header, "shrinking_cut_short", false);

  const Json& rules = field(header, "rules", Json::value_t::object);
  trace.rules.max_steps = number(rules, "max_steps");
  trace.rules.start = field(rules, "start", Json::value_t::number_integer).get<Nanos>();
  trace.rules.stack_size = number(rules, "stack_size", std::uint64_t{1} << 32);
  trace.rules.spurious_wakeups = field(rules, "spurious_wakeups", Json::value_t::boolean);
  trace.rules.muted = list<std::string>(rules, "muted");
  trace.rules.max_stall = static_cast<Nanos>(number(rules, "max_stall", never));
  for (const Json& fault : field(rules, "faults", Json::value_t::array))
    trace.rules.faults.push_back(read_fault(fault));
  trace.rules.races = field(rules, "races", Json::value_t::boolean);
  trace.rules.suppressions = list<std::string>(rules, "suppressions");
  for (const std::uint64_t offset : list<std::uint64_t>(rules, "racy_places")) {
    if (offset == 0) {
      trace.rules.extra_steps.unlocks = true;
    } else {
      trace.rules.extra_steps.add_access(offset);
    }
  }
  trace.rules.step_limit_fails = flag_or(rules, "step_limit_fails", true);
  trace.rules.work_takes_time = flag_or(rules, "work_takes_time", false);
  trace.rules.simulates_io = flag_or(rules, "simulates_io", false);
  trace.rules.extra_steps.patient = flag_or(rules, "patient", false);
  trace.rules.extra_steps.stale_reads = flag_or(rules, "stale_reads", false);
  if (rules.contains("weak_atomics"))
    trace.rules.weak_atomics = named<WeakAtomics>(rules, "weak_atomics", weak_atomics_names);
  if (rules.contains("cpus"))
    trace.rules.cpus = static_cast<std::uint32_t>(number(rules, "cpus", most_cpus));
  if (rules.contains("private_disk"))
    trace.rules.private_disk = number(rules, "private_disk", most_disk);
  if (rules.contains("framework"))
    trace.rules.framework = named<Framework>(rules, "framework", framework_names);
  if (rules.contains("recover")) {
    trace.rules.recover = list<std::string>(rules, "recover");
    trace.rules.disk_model = named<DiskModel>(rules, "disk", disk_model_names);
  }

  if (origin.kind == "scenario") {
    const Json& scenario = field(header, "scenario", Json::value_t::object);
    origin.file = text(scenario, "file");
    origin.text = text(scenario, "text");
    origin.with = list<Overrides::value_type>(scenario, "with");
    if (scenario.contains("program")) origin.program = text(scenario, "program");
    if (scenario.contains("included")) {
      for (auto& file : list<Overrides::value_type>(scenario, "included"))
        origin.included.insert(std::move(file));
    }
    if (scenario.contains("row"))
      origin.row = read_row(field(scenario, "row", Json::value_t::object));
  } else if (origin.kind == "check" || origin.kind == "exec") {
    const Json& program = field(header, "program", Json::value_t::object);
    origin.program = text(program, "path");
    origin.build_id = text(program, "build_id");
    origin.arguments = list<std::string>(program, "arguments");
    if (program.contains("called_as")) origin.called_as = text(program, "called_as");
    if (program.contains("folder")) origin.folder = text(program, "folder");
  } else {
    throw Damage{"its kind is none of scenario, check and exec"};
  }
}

TaskId task_among(const Json& line, const char* key, std::size_t tasks) {
  if (tasks == 0) throw Damage{"it names a task before any was spawned"};
  return static_cast<TaskId>(number(line, key, tasks - 1));
}

TaskId task_of(const Json& line, const Trace& trace) {
  return task_among(line, "task", trace.tasks.size());
}

void read_failure(const Json& line, Trace& trace) {
  trace.property = text(line, "failure");
  trace.message = text(line, "message");
  trace.failed_at = location(line);
  if (!line.contains("calls")) return;
  for (const Json& call : field(line, "calls", Json::value_t::array)) {
    trace.calls.push_back({task_of(call, trace), text(call, "text"),
                           call.contains("result") ? text(call, "result") : "",
                           number(call, "began"), number_or_0(call, "returned"),
                           flag_or(call, "unexplained", false)});
  }
}

Culprit read_culprit(const Json& line, const Trace& trace) {
  Culprit culprit{task_of(line, trace), text(line, "culprit"), location(line)};
  if (line.contains("waits_for"))
    culprit.waits_for = task_among(line, "waits_for", trace.tasks.size());
  if (line.contains("frames")) culprit.frames = list<std::string>(line, "frames");
  culprit.step = number_or_0(line, "step");
  return culprit;
}

/// A name that is not UTF-8 has been changed in the file, and then only the tag still fits.
FaultId read_fault_id(const Json& line) {
  const auto tag = static_cast<std::uint8_t>(number(line, "fault", UINT8_MAX));
  if (line.contains("name")) {
    if (const FaultId named = FaultId::named(text(line, "name")); named.tag() == tag) return named;
  }
  return FaultId::with_only_tag(tag);
}

void read_record(const Json& line, Trace& trace) {
  if (line.contains("choice")) {
    trace.choices.push_back(read_choice(line, trace));
  } else if (line.contains("event")) {
    trace.events.push_back(read_event(line, "event", trace.tasks.size()));
  } else if (line.contains("passing_event")) {
    trace.passing.events.push_back(read_event(line, "passing_event", trace.passing.tasks.size()));
  } else if (line.contains("passing")) {
    trace.passing = {text(line, "passing"), number(line, "shared_steps"), number(line, "steps"),
                     list<std::string>(line, "tasks")};
  } else if (line.contains("plot")) {
    Plot& plot = trace.plots.emplace_back(Plot{text(line, "plot")});
    plot.points = list<std::pair<std::uint64_t, double>>(line, "points");
    if (line.contains("limit")) plot.limit = field(line, "limit", Json::value_t::number_float);
  } else if (line.contains("source")) {
    trace.sources[text(line, "source")] = text(line, "text");
  } else if (line.contains("spawned")) {
    trace.tasks.push_back({text(line, "spawned"), wide_number(line, "key")});
  } else if (line.contains("failure")) {
    read_failure(line, trace);
  } else if (line.contains("culprit")) {
    trace.culprits.push_back(read_culprit(line, trace));
  } else if (line.contains("backtrace")) {
    trace.stacks.push_back({task_of(line, trace), list<std::string>(line, "backtrace")});
  } else if (line.contains("output")) {
    trace.output = text(line, "output");
  } else if (line.contains("plain_scenario")) {
    trace.plain_scenario = text(line, "plain_scenario");
  } else {
    throw Damage{"this line is no part of a trace"};
  }
}

/// Copying or comparing JSON recurses. The parser's own callback could count the depth, but with it
/// an array of objects takes quadratic time.
void check_nesting(std::string_view line) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char letter = line[index];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++index;
    } else if (letter == '[' || letter == '{') {
      if (++depth > deepest_nesting) throw Damage{"this line is nested too deeply"};
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
}

Json parse_line(std::string_view line) {
  check_nesting(line);
  Json record = Json::parse(line, nullptr, false);
  if (!restore_bytes(record)) throw Damage{"its \"bytes\" fit none of its strings"};
  return record;
}

std::uint64_t version_of(const Json& header, const std::string& file) {
  if (!header.is_object() || !header.contains("heddle_trace")) {
    throw InputError(file + ":1: this is not a heddle trace, or its first line is damaged");
  }
  const std::uint64_t version = number(header, "heddle_trace");
  if (version != 1 && version != 2) {
    throw InputError(
        fmt::format("{}:1: this trace has format version {}, and heddle {} reads 1 and 2", file,
                    version, release));
  }
  return version;
}

/// Reads a line of format 2, which may stand for many.
void read_packed(const Json& line, Trace& trace, ColumnReader& columns) {
  const auto read = [&](const Json& record) {
    if (!columns.read(record)) read_record(record, trace);
  };
  if (!line.contains("packed")) return read(line);
  const std::size_t size = number(line, "size", largest_packed_block);
  const std::optional<std::string> lines = decompress_text(text(line, "deflate"), size);
  if (!lines || !lines->ends_with('\n')) throw Damage{"this line cannot be unpacked"};
  columns.count_memory(size);
  for (std::string_view rest = *lines; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    const Json record = parse_line(rest.substr(0, rest.find('\n')));
    if (!record.is_object()) throw Damage{"what this line unpacks to is not JSON"};
    read(record);
  }
}

bool holds_only_events(std::string_view line) {
  return line.starts_with(R"({"event":)") || line.starts_with(R"({"events":)") ||
         line.starts_with(R"({"packed":"events")");
}

/// So that whoever renders the trace can rely on every step that it names. These steps are only
/// remarks on the failure, so a wrong one is no reason to refuse the trace.
void mend_named_steps(Trace& trace) {
  const std::uint64_t last =
      std::max(trace.steps(), trace.events.empty() ? 0 : trace.events.back().step);
  for (Culprit& culprit : trace.culprits) {
    if (culprit.step > last) culprit.step = 0;
  }
  for (ClientCall& call : trace.calls) {
    call.began = std::min(call.began, last);
    if (call.returned != 0) call.returned = std::clamp(call.returned, call.began, last);
  }
}

}  // namespace

TraceEvent trace_fields::read_event(const Json& line, const char* key, std::size_t tasks) {
  const std::string kind = text(line, key);
  return {
      kind == "step",
      kind == "fault",
      number(line, "step"),
      static_cast<Nanos>(number(line, "time", never)),
      task_among(line, "task", tasks),
      text(line, "text"),
      location(line),
      number_or_0(line, "woken_by"),
      line.contains("role") ? named<EventRole>(line, "role", event_role_names) : EventRole::none,
      number_or_0(line, "message")};
}

Choice trace_fields::read_choice(const Json& line, const Trace& trace) {
  Choice choice{.kind = named<ChoiceKind>(line, "choice", choice_kind_names),
                .task = task_of(line, trace),
                .bound = number(line, "bound")};
  if (choice.kind == ChoiceKind::fault) choice.set_fault(read_fault_id(line));
  if (choice.kind != ChoiceKind::step) {
    choice.value = number(line, "value", choice.bound);
    return choice;
  }
  const std::optional<Op> op = op_named(text(line, "op"));
  if (!op) throw Damage{"the operation is unknown"};
  choice.op = *op;
  choice.value = number(line, "object");
  if (line.contains("switch")) choice.how = named<Switch>(line, "switch", switch_names);
  return choice;
}

Trace parse_trace(std::string_view content, const std::string& file, Reading reading) {
  if (content.empty()) throw InputError(file + ":1: the file is empty, so it is no heddle trace");
  Trace trace;
  boost::crc_32_type checksum;
  std::uint64_t line_number = 0;
  std::optional<ColumnReader> columns;
  bool begun = false;
  bool ended = false;
  try {
    while (!content.empty()) {
      ++line_number;
      std::string_view line = content.substr(0, content.find('\n'));
      content.remove_prefix(std::min(line.size() + 1, content.size()));
      line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
      if (line.empty()) continue;
      if (ended) throw Damage{"there is more after its last line"};

      if (begun && reading == Reading::without_events && holds_only_events(line)) {
        checksum.process_bytes(line.data(), line.size());
        continue;
      }
      const Json record = parse_line(line);
      if (!std::exchange(begun, true)) {
        if (version_of(record, file) == 2) columns.emplace(trace);
        read_header(record, trace);
      } else if (!record.is_object()) {
        throw Damage{content.empty() ? "it is cut off within this line" : "this line is not JSON"};
      } else if (record.contains("end")) {
        ended = true;
        if (number(record, "crc32") != checksum.checksum()) {
          throw Damage{"its checksum does not match, so a line was changed or lost"};
        }
      } else if (columns) {
        read_packed(record, trace, *columns);
      } else {
        read_record(record, trace);
      }
      checksum.process_bytes(line.data(), line.size());
    }
    if (!ended) throw Damage{"it is cut off: its last line is missing"};
    if (trace.property.empty()) throw Damage{"it names no failure"};
  } catch (const Damage& damage) {
    throw InputError(
        fmt::format("{}:{}: the trace is damaged: {}", file, line_number, damage.cause));
  }
  mend_named_steps(trace);
  return trace;
}

Origin load_origin(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  try {
    const Json header = parse_line(line);
    if (!header.is_object()) throw Damage{"it may only be in another encoding"};
    version_of(header, path);
    Trace trace;
    read_header(header, trace);
    return trace.origin;
  } catch (const Damage&) {
    return load_trace(path).origin;
  }
}

Trace load_trace(const std::filesystem::path& path, Reading reading) {
  return parse_trace(read_text_file(path, largest_trace), path.string(), reading);
}

}  // namespace heddle::detail
