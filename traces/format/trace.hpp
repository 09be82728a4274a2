// A failed run, as it is stored. docs/traces.md describes the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/journal.hpp"
#include "kernel/outcome.hpp"

namespace heddle::detail {

extern const std::string_view release;

/// Settings as they were typed after `--with`.
using Overrides = std::vector<std::pair<std::string, std::string>>;

/// How a trace names the heddle command itself, wherever that is installed.
inline constexpr std::string_view shipped_program = "heddle";

/// One row of a scenario's `cases`.
struct TableRow {
  std::uint64_t number = 0;  ///< From 1; 0 without a table.
  std::uint32_t line = 0;
  // Of a CSV file. A row that is written in the scenario is part of its text.
  char separator = ',';
  Overrides cells{};
};

/// What was run, in enough detail to run it again.
struct Origin {
  std::string kind;  ///< "scenario", "check" or "exec".
  std::string name;

  // A scenario.
  std::string file{};
  std::string text{};
  Overrides with{};
  TableRow row{};
  /// The text of each file that it includes, by its path from the folder of `file`.
  std::map<std::string, std::string> included{};

  /// The path of the executable. A scenario's is `shipped_program` for a system that comes with
  /// heddle, and "" in a trace of release 0.1.0.
  std::string program{};

  // The other kinds.
  std::string build_id{};
  std::vector<std::string> arguments{};
  std::string called_as{};  ///< Its `argv[0]`; "" if not known.
  std::string folder{};     ///< The working folder that it was started in; "" if not known.
};

/// Where something happened. Any part may be empty.
struct SourceLocation {
  std::string code{};  ///< "queue.cpp:55"
  std::string line{};  ///< "order.yaml:5"
};

struct TraceEvent {
  bool is_step = true;
  bool is_fault = false;  ///< Among the notes.
  std::uint64_t step = 0;
  Nanos time = 0;  ///< Since the start of the run.
  TaskId task = 0;
  std::string text;
  SourceLocation at;
  std::uint64_t woken_by = 0;  ///< The step of another task that let this one happen; 0 if none.
  EventRole role = EventRole::none;
  /// The step of a send, for itself, its receives and the faults that hit it; otherwise 0.
  std::uint64_t message = 0;
};

/// The nearest run that passes.
struct PassingRun {
  std::string decision{};          ///< What it does otherwise. Empty if no such run was found.
  std::uint64_t shared_steps = 0;  ///< That the two have in common.
  std::uint64_t steps = 0;
  std::vector<std::string> tasks{};  ///< By the numbers that its own events use.
  std::vector<TraceEvent> events{};  ///< From the last shared step on, and at most 2,000.
};

struct Culprit {
  TaskId task = 0;
  std::string doing;
  SourceLocation at;
  std::optional<TaskId> waits_for{};  ///< The one task that could let it go on.
  // For an access to memory.
  std::vector<std::string> frames{};  ///< The stack at that moment, innermost first.
  std::uint64_t step = 0;             ///< During which it was made; 0 if not known.
};

struct CallStack {
  TaskId task = 0;
  std::vector<std::string> frames;  ///< Innermost first.
};

struct Trace {
  Origin origin;
  std::string written_by{release};
  Rules rules;
  std::string strategy;
  std::uint64_t seed = 0;
  std::uint64_t run = 0;             ///< From 1; 0 if a saved failure led to it.
  std::uint64_t found_steps = 0;     ///< The length of the run before shrinking.
  bool shrinking_cut_short = false;  ///< Its budget ran out, so a simpler run may fail too.

  std::string property;
  std::string message;
  SourceLocation failed_at;
  std::vector<Culprit> culprits;
  std::vector<CallStack> stacks;
  std::vector<ClientCall> calls;  ///< For a failure of linearizability.
  std::string output;             ///< What the program printed in this run.
  /// The scenario, with what this run did in place of each `explore`. Empty if it has none.
  std::string plain_scenario;

  std::vector<TaskLabel> tasks;
  std::vector<Choice> choices;
  std::vector<TraceEvent> events;
  std::vector<Plot> plots;
  /// The text of each line of C++ that is named, by its location: "queue.cpp:55".
  std::map<std::string, std::string> sources;
  PassingRun passing;

  [[nodiscard]] std::uint64_t steps() const { return count_steps(choices); }
};

/// In format 1, or for a long run in format 2.
std::string serialize(const Trace& trace);

/// The first line of the trace, without what differs between machines that do the same work.
std::string portable_header(Trace trace);

/// Events are half of a trace, and running it again makes them anew.
enum class Reading : std::uint8_t { whole, without_events };

/// Throws `InputError`, with file, line and cause, unless the trace is whole.
Trace parse_trace(std::string_view content, const std::string& file,
                  Reading reading = Reading::whole);
/// Reads a file and parses it as a trace.
Trace load_trace(const std::filesystem::path& path, Reading reading = Reading::whole);
/// Reads only the first line of a trace. Throws `InputError`.
Origin load_origin(const std::filesystem::path& path);

}  // namespace heddle::detail
