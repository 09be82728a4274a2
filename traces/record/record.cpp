#include "record/record.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <fstream>
#include <map>
#include <ranges>

#include "format/files.hpp"
#include "record/framework_output.hpp"
#include "render/words.hpp"

namespace heddle::detail {

namespace {

/// Leaves out heddle's own frames, and of the standard library's all but the call that the user
/// made.
std::vector<std::string> readable_frames(Symbolizer& symbolizer, const Backtrace& backtrace) {
  constexpr std::size_t longest_name = 100;
  std::vector<std::string> frames;
  std::string call;
  for (const std::uintptr_t address : backtrace) {
    for (const SourceFrame& frame : symbolizer.frames_at(address)) {
      std::string text = frame.function.size() > longest_name
                             ? frame.function.substr(0, longest_name) + "..."
                             : frame.function;
      if (frame.line != 0) text += " at " + frame.location();
      if (frame.is_standard()) call = text;
      if (frame.is_standard() || frame.is_heddles() ||
          (frame.line == 0 && frame.function.find("::") == std::string::npos))
        continue;
      if (frames.empty() && !call.empty()) frames.push_back(call);
      frames.push_back(std::move(text));
    }
  }
  return frames;
}

/// The text of source lines, as far as their files are here.
class SourceLines {
 public:
  std::string of(const SourceFrame& frame) {
    constexpr std::size_t longest_line = 200;
    const auto [lines, is_new] = files_.try_emplace(frame.file);
    if (std::error_code error; is_new && std::filesystem::is_regular_file(frame.file, error)) {
      std::ifstream file(frame.file);
      for (std::string line; std::getline(file, line);)
        lines->second.emplace_back(trimmed(line).substr(0, longest_line));
    }
    const auto index = static_cast<std::size_t>(frame.line - 1);
    return index < lines->second.size() ? lines->second[index] : "";
  }

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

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

void use_frameworks_words(Trace& trace, const std::string& output, SourceLines& lines) {
  const std::optional<FrameworkFailure> failure = first_failure_in(output, trace.rules.framework);
  if (!failure) return;
  trace.message = headline_of(*failure);
  const SourceFrame frame{"", failure->file, failure->line};
  trace.failed_at.code = failure->file.empty() ? "" : frame.location();
  if (std::string text = lines.of(frame); !text.empty())
    trace.sources.emplace(trace.failed_at.code, std::move(text));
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
  RunResult& replay = runner.run({ReplayedRun{choices, tasks}, Detail::report});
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
  SourceLines lines;
  std::map<std::uint32_t, std::string> locations;
  const auto locate = [&](std::uint32_t backtrace, const Site* site) {
    const auto [location, added] = locations.try_emplace(backtrace);
    if (const SourceFrame* frame =
            added ? symbolizer.users_frame(journal.backtraces[backtrace]) : nullptr) {
      location->second = frame->location();
      if (std::string text = lines.of(*frame); !text.empty())
        trace.sources.emplace(location->second, std::move(text));
    }
    return SourceLocation{location->second, site != nullptr ? site->location : ""};
  };

  trace.choices = outcome.choices;
  for (std::string& name : journal.task_names) trace.tasks.push_back({std::move(name)});
  for (JournalEntry& entry : journal.entries) {
    for (const Mention& mention : std::views::reverse(entry.mentions)) {
      if (const std::string line = locate(mention.backtrace, nullptr).code; !line.empty())
        entry.text.insert(mention.offset, " at " + line);
    }
    trace.events.push_back({entry.is_step, entry.is_fault, entry.step, entry.elapsed, entry.task,
                            std::move(entry.text), locate(entry.backtrace, entry.site),
                            entry.woken_by, entry.role, entry.message});
  }
  trace.plots = std::move(journal.plots);
  recording.explored = std::move(journal.explored);
  if (!outcome.failed()) return recording;

  trace.property = outcome.property;
  trace.message = outcome.message;
  trace.calls = std::move(journal.calls);
  trace.failed_at = locate(outcome.backtrace, outcome.site);
  if (is_told_by_framework(trace)) use_frameworks_words(trace, outcome.output, lines);
  for (const TaskActivity& task : outcome.culprits) {
    if (trace.message == outcome.message)
      trace.message += library_bug(symbolizer, task, journal.backtraces[task.backtrace]);
    trace.culprits.push_back(
        {task.task, task.site != nullptr ? task.doing + ", in " + task.site->word : task.doing,
         locate(task.backtrace, task.site), task.waits_for});
  }
  for (const TaskActivity& task : outcome.stacks) {
    trace.stacks.push_back(
        {task.task, readable_frames(symbolizer, journal.backtraces[task.backtrace])});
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
    SourceLines lines;
    trace.rules.framework = runner.rules().framework;
    use_frameworks_words(trace, runner.run(again).outcome.output, lines);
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
