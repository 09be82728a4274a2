#include "check/investigate.hpp"

#include <fmt/format.h>

#include "check/report_text.hpp"
#include "check/saved_traces.hpp"
#include "check/search_watch.hpp"
#include "check/settings.hpp"
#include "check/warnings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "kernel/no_verdict.hpp"
#include "record/contrast.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "search/determinism.hpp"
#include "search/search.hpp"
#include "shrink/nearest_pass.hpp"
#include "shrink/neighbourhood.hpp"

namespace heddle::detail {
namespace {

std::string describe(const Divergence& divergence) {
  return fmt::format("step {} differs: {} in the trace, but now {}", divergence.step,
                     divergence.recorded, divergence.found);
}

/// The path from here to a folder that the user has named.
std::string as_the_user_means(const Subject& subject, const std::string& folder) {
  const std::filesystem::path base = environment(command_folder_variable);
  std::error_code error;
  if (subject.origin.kind != "exec" || folder.empty() || base.empty() ||
      std::filesystem::equivalent(base, ".", error) || error)
    return folder;
  return base / folder;
}

/// Passes runs on, and remembers if one was out of control.
class ControlWatcher final : public Runner {
 public:
  explicit ControlWatcher(Runner& inner) : inner_(inner) {}

  RunResult& run(const Request& request) override {
    RunResult& result = inner_.run(request);
    if (result.outcome.ending == Ending::uncontrolled) reason_ = result.outcome.message;
    return result;
  }
  Rules& rules() override { return inner_.rules(); }

  /// "" if every run was under control.
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  Runner& inner_;
  std::string reason_;
};

void report_failure(Report& report, const Subject& subject, const Trace& trace,
                    const std::string& path) {
  report.verdict = Verdict::failed;
  report.failure = {trace.property,
                    full_message(trace),
                    trace.run,
                    trace.choices.empty() ? trace.found_steps : trace.steps(),
                    count_preemptions(trace.choices),
                    path};
  set_summary(report, failure_heading(title_of(subject.origin)) + render_summary(trace));
  add_details(report, render_steps(trace, {}));
  if (path.empty()) return;
  report.replay_command = replay_words(
      subject.replay_prefix, subject.origin.kind == "scenario" ? path : from_anywhere(path),
      subject.replay_suffix);
  add_details(report, '\n' + replay_line(report.replay_command));
}

void replay_near(const Subject& subject, const Trace& trace, const std::string& path,
                 Report& report) {
  constexpr std::uint64_t most_runs = 2000;
  ControlWatcher watcher(subject.runner);
  const NearResult near =
      search_near(watcher, Plan(trace.choices, trace.tasks), trace.property, most_runs);
  report.runs = near.runs;
  report.steps = near.steps;
  if (!near.failure && !watcher.reason().empty())
    return report_no_verdict(report, title_of(subject.origin), watcher.reason());
  if (!near.failure) {
    set_summary(
        report,
        fmt::format("passed  {}\n  {} held in {} near the trace{}\n", title_of(subject.origin),
                    printable(trace.property), counted(near.runs, "run"),
                    near.other_property.empty()
                        ? ""
                        : "; but " + printable(near.other_property) + " failed, so search again"));
    return;
  }
  report.digest = digest_text(near.failure->digest());
  std::optional<Trace> found = explain(subject, *near.failure, most_runs);
  if (!found) return report_no_verdict(report, title_of(subject.origin), unrepeatable);
  found->seed = trace.seed;
  report_failure(report, subject, *found, "");
  report.failure->trace = path;
}

Trace summarize(const Subject& subject, const Outcome& found) {
  Trace trace = record_in_brief(subject.runner, found);
  trace.origin = subject.origin;
  return trace;
}

/// The trace of `outcome`, which is `found` or a simpler run; nothing if it does not fail again.
std::optional<Trace> trace_of(const Subject& subject, const Outcome& outcome, const Outcome& found,
                              Symbolizer& symbolizer) {
  Recording recording = record(subject.runner, outcome.choices, outcome.tasks, symbolizer);
  Trace& trace = recording.trace;
  if (recording.divergence || trace.property != found.property) return std::nullopt;
  trace.origin = subject.origin;
  trace.found_steps = found.steps;
  // Until it has been shrunk, no fault is known to be needed.
  trace.shrinking_cut_short = std::ranges::any_of(trace.events, &TraceEvent::is_fault);
  if (subject.retell) trace.plain_scenario = subject.retell(recording.explored);
  if (trace.origin.kind != "scenario") identify_program(trace.origin);
  return std::move(trace);
}

/// Saves the trace of a search's failure, and makes that its report.
void conclude_with_failure(Investigation& investigation, const Subject& subject,
                           const Options& options, Trace trace, bool can_be_saved) {
  Report& report = investigation.report;
  trace.strategy = options.strategy;
  trace.seed = report.seed;
  trace.run = report.runs;
  std::string path;
  try {
    if (!options.out.empty() && can_be_saved) {
      path = as_the_user_means(subject, options.out) / trace_file_name(trace);
      write_file(path, serialize(trace));
    }
  } catch (const InputError& error) {
    investigation.errors.push_back(std::string("the trace was not saved: ") + error.what());
    path.clear();
  }
  report_failure(report, subject, trace, path);
}

}  // namespace

std::optional<Trace> explain(const Subject& subject, const Outcome& found,
                             std::uint64_t shrink_runs, const SameBug& is_same_bug,
                             const std::function<void(Trace)>& before_shrinking) {
  if (is_too_long_to_trace(found)) return summarize(subject, found);
  const bool explorable = !is_slow_to_repeat(found);
  // To show that a run is stuck costs several times as much as its steps. Nor does any small change
  // near its end, where a passing run is looked for, set it free.
  const bool is_stuck = !subject.runner.rules().step_limit_fails &&
                        found.steps >= first_look_for_stuck_threads &&
                        (found.property == "step_limit" || found.property == "deadlock");
  if (is_stuck) shrink_runs /= 5;
  Symbolizer symbolizer;
  if (before_shrinking && explorable && shrink_runs != 0) {
    if (std::optional<Trace> trace = trace_of(subject, found, found, symbolizer))
      before_shrinking(std::move(*trace));
  }
  for (const ShrunkOutcome& outcome :
       {shrink(subject.runner, found, explorable ? shrink_runs : 0, is_same_bug),
        ShrunkOutcome{found}}) {
    std::optional<Trace> trace = trace_of(subject, outcome, found, symbolizer);
    if (!trace) continue;
    if (explorable && shrink_runs != 0) trace->shrinking_cut_short = outcome.budget_ran_out;
    if (const auto passing = explorable && !is_stuck && shrink_runs != 0
                                 ? nearest_pass(subject.runner, outcome)
                                 : std::nullopt)
      trace->passing = contrast(*trace, record(subject.runner, *passing, {}, symbolizer).trace);
    return trace;
  }
  return std::nullopt;
}

std::vector<Outcome> retry_saved_failures(const Subject& subject, const Options& options, bool all,
                                          std::vector<std::string>& errors) {
  constexpr std::uint64_t runs_for_each = 200;
  // A damaged file in the output folder is only a lost hint, but a kept one is a lost test.
  std::vector<std::string> lost_hints;
  std::vector<Outcome> failures;
  Rules rules = subject.runner.rules();
  for (const bool kept : {true, false}) {
    const std::string folder = as_the_user_means(subject, kept ? options.regressions : options.out);
    if (folder.empty()) continue;
    for (const Trace& trace : traces_of(subject.origin, folder, kept ? errors : lost_hints)) {
      NearResult near = search_near(subject.runner, Plan(trace.choices, trace.tasks),
                                    trace.property, runs_for_each);
      if (!near.failure || !find_nondeterminism(subject.runner, *near.failure).empty()) continue;
      // What is learnt for one failure would keep the earlier ones from replaying.
      if (rules.extra_steps != subject.runner.rules().extra_steps && !failures.empty()) continue;
      rules = subject.runner.rules();
      failures.push_back(std::move(*near.failure));
      if (!all) return failures;
    }
  }
  // What the other hints taught the runner must not change what follows.
  subject.runner.rules() = rules;
  return failures;
}

Investigation investigate(const Subject& subject, const Options& options) {
  Investigation investigation;
  Report& report = investigation.report;
  report.name = subject.origin.name;
  report.seed = options.seed ? *options.seed : random_seed();

  SearchWatch watch(subject, report, options.time_budget);
  SearchResult found;
  for (Outcome& failure : retry_saved_failures(subject, options, false, investigation.errors))
    found.failure = std::move(failure);
  if (found.failure) {
    found.reach.add(found.failure->reach);
  } else {
    found =
        search(subject.runner,
               {options.strategy,
                report.seed,
                options.runs,
                options.preemption_bound,
                true,
                std::nullopt,
                subject.measures_ranges ? UINT64_MAX : 0,
                subject.is_test,
                {},
                std::bind_front(&SearchWatch::has_time_for, &watch)},
               watch.has_work() ? std::bind_front(&SearchWatch::goes_on, &watch) : SearchWatcher());
  }
  copy_counts(report, found, found.distinct_runs);
  report.warnings = instrumentation_warnings(subject.origin);
  investigation.reach = found.reach;
  if (report.exhausted) report.assumes = exhaustive_assumptions(subject.runner.rules());

  std::function<void(Trace)> announce;
  if (watch.sends_reports() && !subject.expects_failure) {
    announce = [&](Trace unshrunk) {
      Investigation so_far = investigation;
      conclude_with_failure(so_far, subject, options, std::move(unshrunk), true);
      watch.send(std::move(so_far));
    };
  }
  std::optional<Trace> trace =
      found.failure ? explain(subject, *found.failure, options.shrink_runs, {}, announce)
                    : std::nullopt;
  if (!trace) {
    report.reason = found.omission;
    if (found.had_no_choice) report.note = no_choice_note;
    if (watch.ran_out_of_time() && options.runs != unlimited_runs)
      report.note =
          fmt::format("the time was up before all {} were made", counted(options.runs, "run"));
    report_pass(report, title_of(subject.origin), found.discarded);
    if (found.failure) found.inconclusive = unrepeatable;
    if (!found.inconclusive.empty())
      report_no_verdict(report, title_of(subject.origin), found.inconclusive);
    // The cases of a scenario file are judged together, by the command.
    if (report.passed() && subject.origin.kind != "scenario") {
      add_warnings(report.warnings,
                   reach_warnings(report.name, named_faults(subject.runner.rules()), found));
    }
    return investigation;
  }
  conclude_with_failure(investigation, subject, options, std::move(*trace),
                        !is_too_long_to_trace(*found.failure));
  return investigation;
}

Report replay(const Subject& subject, const Trace& trace, const std::string& path, bool near) {
  Report report;
  report.name = subject.origin.name;
  report.seed = trace.seed;
  report.digest = digest_text(0);
  if (near) {
    replay_near(subject, trace, path, report);
    report.warnings = instrumentation_warnings(subject.origin);
    return report;
  }
  Symbolizer symbolizer;
  Recording recording = record(subject.runner, trace.choices, trace.tasks, symbolizer);
  report.warnings = instrumentation_warnings(subject.origin);
  report.runs = report.distinct_runs = 1;
  report.steps = recording.steps;
  report.digest = digest_text(recording.digest);
  if (!recording.inconclusive.empty()) {
    report_no_verdict(report, title_of(subject.origin), recording.inconclusive);
  } else if (recording.divergence) {
    report_no_verdict(report, title_of(subject.origin),
                      "the code no longer fits the trace; " + describe(*recording.divergence) +
                          "\nTo take the trace as a hint, add --near to heddle replay, or set "
                          "HEDDLE_NEAR=1 for a test.");
  } else if (recording.ending == Ending::failed) {
    recording.trace.origin = subject.origin;
    if (subject.retell) recording.trace.plain_scenario = subject.retell(recording.explored);
    recording.trace.seed = trace.seed;
    recording.trace.run = trace.run;
    recording.trace.found_steps = trace.found_steps;
    recording.trace.shrinking_cut_short = trace.shrinking_cut_short;
    if (recording.trace.choices.size() == trace.choices.size())
      recording.trace.passing = trace.passing;
    report_failure(report, subject, recording.trace, path);
  } else {
    set_summary(report, fmt::format("passed  {}\n  the run that broke {} now holds, in {}\n",
                                    title_of(subject.origin), printable(trace.property),
                                    counted(report.steps, "step")));
  }
  return report;
}

}  // namespace heddle::detail
