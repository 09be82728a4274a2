#include "record/record.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "format/files.hpp"
#include "record/framework_output.hpp"
#include "record/places.hpp"
#include "render/failure_text.hpp"

namespace heddle::detail {

namespace {

std::string line_of(const Site* site) { return site != nullptr ? site->location : ""; }

bool is_on_lock(Op op) {
  return op == Op::lock || op == Op::try_lock || op == Op::unlock || op == Op::lock_shared ||
         op == Op::unlock_shared;
}

/// Puts source lines to the entries of `journal`. A lock is a detail if it is inside an operation
/// of a scenario, or inside a library.
std::vector<TraceEvent> events_of(Journal& journal, std::span<const Choice> choices,
                                  Places& places) {
  std::vector<TraceEvent> events;
  events.reserve(journal.entries.size());
  auto choice = choices.begin();
  for (JournalEntry& entry : journal.entries) {
    // Plain threads unlock as part of the step before.
    bool uses_lock = !entry.is_step && entry.text.starts_with("unlock mutex");
    if (entry.is_step) {
      choice = std::ranges::find(choice, choices.end(), ChoiceKind::step, &Choice::kind);
      uses_lock = choice != choices.end() && is_on_lock(choice++->op);
    }
    const std::string& library = places.library_line(entry.backtrace);
    std::string text = places.with_lines(std::move(entry.text), entry.mentions);
    if (!library.empty() && entry.mentions.empty()) text += ", in " + library;
    const bool is_inner = uses_lock && (entry.site != nullptr || !library.empty());
    events.push_back({entry.is_step,
                      entry.is_fault,
                      entry.step,
                      entry.elapsed,
                      entry.task,
                      std::move(text),
                      {places.users_line(entry.backtrace), line_of(entry.site)},
                      entry.woken_by,
                      is_inner ? EventRole::detail : entry.role,
                      entry.message});
  }
  return events;
}

Culprit culprit_of(const TaskActivity& task, Places& places) {
  std::string doing = places.with_lines(task.doing, task.mentions);
  std::string where = task.site != nullptr ? ", in " + task.site->word : "";
  if (const std::string& library = places.library_line(task.backtrace); !library.empty())
    where += " in " + library + (places.users_line(task.backtrace).empty() ? "" : ", called");
  doing.insert(end_of_action(doing), where);
  return {task.task,
          std::move(doing),
          {places.users_line(task.backtrace), line_of(task.site)},
          task.waits_for,
          task.pc != 0 ? places.stack(task.backtrace) : std::vector<std::string>(),
          task.step};
}

/// A deadlock beside a free permit of this semaphore is no fault of its user's.
std::string library_bug(Symbolizer& symbolizer, const TaskActivity& task,
                        const Backtrace& backtrace) {
  if (task.doing.find("is no longer 0") == std::string::npos) return "";
  for (const std::uintptr_t address : backtrace) {
    for (const SourceFrame& frame : symbolizer.frames_at(address)) {
      if (!frame.file.ends_with("bits/semaphore_base.h")) continue;
      return "\nThis is a bug in libstdc++, whose std::counting_semaphore can sleep while a permit "
             "is free; sem_t does not.";
    }
  }
  return "";
}

/// A framework tells of a failed test by the exit status, and has printed why.
bool is_told_by_framework(const Trace& trace) {
  return trace.property == "assert" && trace.message.starts_with(exited_with_status);
}

void use_frameworks_words(Trace& trace, const std::string& output, Places& places) {
  const std::optional<FrameworkFailure> failure = first_failure_in(output, trace.rules.framework);
  if (!failure) return;
  trace.message = headline_of(*failure);
  const SourceFrame frame{"", failure->file, failure->line};
  trace.failed_at.code = failure->file.empty() ? "" : places.keep_source(frame);
}

constinit std::array<char, PATH_MAX> first_folder{};

// Before the program's own initialisers, since a test may move to another folder.
[[gnu::constructor(101)]] void remember_first_folder() {
  if (first_folder[0] == '\0' && getcwd(first_folder.data(), first_folder.size()) == nullptr)
    first_folder[0] = '\0';
}

}  // namespace

Recording record(Runner& runner, std::span<const Choice> choices, std::span<const TaskLabel> tasks,
                 Symbolizer& symbolizer) {
  const auto replay_with = [&](VariableFinder* variables) {
    return &runner.run({ReplayedRun{choices, tasks, variables}, Detail::report});
  };
  RunResult* result = replay_with(&symbolizer.variables());
  // A `showValue` that crashes must not take the place of the failure, or of a pass.
  const bool shows_nothing = result->journal->is_inspecting;
  RunResult& replay = shows_nothing ? *replay_with(nullptr) : *result;
  const Outcome& outcome = replay.outcome;
  Journal& journal = *replay.journal;

  Recording recording{outcome.ending,
                      replay.divergence,
                      outcome.ending == Ending::uncontrolled ? outcome.message : "",
                      outcome.steps,
                      outcome.digest(),
                      {}};
  Trace& trace = recording.trace;
  trace.rules = runner.rules();
  Places places(symbolizer, journal.backtraces, trace.sources);
  trace.choices = outcome.choices;
  for (std::string& name : journal.task_names) trace.tasks.push_back({std::move(name)});
  trace.events = events_of(journal, trace.choices, places);
  trace.plots = std::move(journal.plots);
  recording.explored = std::move(journal.explored);
  if (!outcome.failed()) return recording;

  trace.property = outcome.property;
  trace.message = places.with_lines(outcome.message, journal.failure_mentions);
  if (shows_nothing) trace.message += "\n(no values are shown, since showing one has crashed)";
  trace.calls = std::move(journal.calls);
  trace.failed_at = {places.users_line(outcome.backtrace), line_of(outcome.site)};
  if (is_told_by_framework(trace)) use_frameworks_words(trace, outcome.output, places);
  for (const TaskActivity& task : outcome.culprits) {
    if (trace.message == outcome.message)
      trace.message += library_bug(symbolizer, task, journal.backtraces[task.backtrace]);
    trace.culprits.push_back(culprit_of(task, places));
  }
  for (const TaskActivity& task : outcome.stacks) {
    std::vector<std::string> frames = places.stack(task.backtrace);
    if (frames.empty()) continue;
    if (!task.doing.empty()) frames.insert(frames.begin(), '(' + task.doing + ')');
    trace.stacks.push_back({task.task, std::move(frames)});
  }
  trace.output = outcome.output;
  trace.tasks = outcome.tasks;
  return recording;
}

Trace record_in_brief(Runner& runner, const Outcome& failure) {
  Trace trace;
  trace.found_steps = failure.steps;
  trace.property = failure.property;
  trace.message = failure.message;
  trace.tasks = failure.tasks;
  Symbolizer symbolizer;
  for (const TaskActivity& task : failure.culprits) {
    const std::vector<SourceFrame>& frames = symbolizer.frames_at(task.pc);
    const auto own = std::ranges::find_if(
        frames, [](const SourceFrame& frame) { return frame.line != 0 && !frame.is_standard(); });
    trace.culprits.push_back(
        {task.task, task.doing, {own != frames.end() ? own->location() : "", ""}, task.waits_for});
  }
  if (is_told_by_framework(trace)) {
    Request again{ReplayedRun{failure.choices, failure.tasks}};
    again.keeps_output = true;
    Places places(symbolizer, {}, trace.sources);
    trace.rules.framework = runner.rules().framework;
    use_frameworks_words(trace, runner.run(again).outcome.output, places);
  }
  return trace;
}

std::vector<std::string> own_arguments() {
  const std::string words = read_file("/proc/self/cmdline", UINT32_MAX);
  std::vector<std::string> arguments;
  for (std::size_t end = words.find('\0'); end < words.size() - 1; end = words.find('\0', end + 1))
    arguments.emplace_back(words.c_str() + end + 1);
  return arguments;
}

std::string starting_folder() {
  // Under `exec`, initialisers are part of each run, and the search itself has had none.
  remember_first_folder();
  return first_folder.data();
}

void identify_program(Origin& origin) {
  std::error_code ignored;
  origin.program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  origin.build_id = Symbolizer().build_id();
  origin.arguments = own_arguments();
  origin.called_as = program_invocation_name;
  origin.folder = starting_folder();
}

}  // namespace heddle::detail
