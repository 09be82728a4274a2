#include "check/investigate.hpp"

#include <fmt/core.h>

#include "check/saved_traces.hpp"
#include "check/settings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "search/search.hpp"

namespace heddle::detail {
namespace {

std::string hexadecimal(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

std::string describe(const Divergence& divergence) {
  return fmt::format("step {} differs: {} in the trace, but now {}", divergence.step,
                     divergence.recorded, divergence.found);
}

void report_failure(Report& report, const Subject& subject, const Trace& trace,
                    const std::string& path) {
  report.verdict = Verdict::failed;
  report.failure = {trace.property,
                    full_message(trace),
                    trace.run,
                    trace.steps(),
                    count_preemptions(trace.choices),
                    path};
  report.text = fmt::format("FAILED  {}\n{}", title_of(subject.origin), render_story(trace, false));
  if (path.empty()) return;
  report.text +=
      fmt::format("\n  replay:  {}{}{}\n", subject.replay_prefix,
                  shell_word(path.starts_with('-') ? "./" + path : path), subject.replay_suffix);
}

void report_no_verdict(Report& report, const Subject& subject, std::string reason) {
  report.verdict = Verdict::inconclusive;
  report.reason = std::move(reason);
  report.text = fmt::format("NO VERDICT  {}\n  {}\n  seed {}\n", title_of(subject.origin),
                            indented(report.reason, 2), report.seed);
}

}  // namespace

Investigation investigate(const Subject& subject, const Options& options) {
  Investigation investigation;
  Report& report = investigation.report;
  report.name = subject.origin.name;
  report.seed = options.seed ? *options.seed : random_seed();

  const SearchResult found = search(subject.runner, {options.strategy, report.seed, options.runs});
  report.runs = found.runs;
  report.steps = found.steps;
  report.digest = hexadecimal(found.digest);
  if (!found.failure) {
    report.text =
        fmt::format("passed  {}\n  seed {}, {}, {}\n", title_of(subject.origin), report.seed,
                    counted(report.runs, "run"), counted(report.steps, "step"));
    return investigation;
  }

  Recording recording = record(subject.runner, found.failure->choices, found.failure->tasks);
  if (recording.ending != Ending::failed) {
    report_no_verdict(report, subject, "not deterministic: a failure did not happen again");
    return investigation;
  }
  Trace& trace = recording.trace;
  trace.origin = subject.origin;
  if (trace.origin.kind == "check") identify_program(trace.origin);
  trace.strategy = options.strategy;
  trace.seed = report.seed;
  trace.run = found.runs;
  trace.found_steps = found.failure->steps;

  std::string path;
  try {
    if (!options.out.empty()) {
      path = options.out / trace_file_name(trace);
      write_file(path, serialize(trace));
    }
  } catch (const InputError& error) {
    investigation.save_error = error.what();
    path.clear();
  }
  report_failure(report, subject, trace, path);
  return investigation;
}

Report replay(const Subject& subject, const Trace& trace, const std::string& path) {
  Recording recording = record(subject.runner, trace.choices, trace.tasks);
  Report report;
  report.name = subject.origin.name;
  report.seed = trace.seed;
  report.runs = 1;
  report.steps = recording.steps;
  report.digest = hexadecimal(recording.digest);
  if (recording.divergence) {
    report_no_verdict(report, subject,
                      "the code no longer fits the trace; " + describe(*recording.divergence));
  } else if (recording.ending == Ending::failed) {
    recording.trace.origin = subject.origin;
    recording.trace.seed = trace.seed;
    recording.trace.run = trace.run;
    recording.trace.found_steps = trace.found_steps;
    report_failure(report, subject, recording.trace, path);
  } else {
    report.text = fmt::format("passed  {}\n  the run that broke {} now holds, in {}\n",
                              title_of(subject.origin), printable(trace.property),
                              counted(report.steps, "step"));
  }
  return report;
}

}  // namespace heddle::detail
