#include <fmt/format.h>

#include "check/settings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "format/files.hpp"
#include "interpreter/run_scenario.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "sweep/coordinator.hpp"
#include "sweep/folder_lock.hpp"
#include "sweep/program_cases.hpp"
#include "sweep/shard.hpp"
#include "sweep/sweep_results.hpp"
#include "sweep/worker.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

void work_on_scenarios(const std::vector<Selected>& selected, const Arguments& arguments) {
  SupervisorLink* supervisor = SupervisorLink::find();
  if (supervisor == nullptr) return;
  for (SweepWorker worker(*supervisor);;) {
    const Scenario scenario = selected.at(worker.next_job().index).scenario();
    const Options options = resolve_options(options_of(scenario), arguments.search);
    SupervisedRunner runner = runner_of(scenario, rules_of(scenario, options), {supervisor});
    Subject subject = subject_of(scenario, runner, arguments.command);
    subject.measures_ranges = !arguments.coverage.empty();
    worker.work_on(scenario.origin.name, subject, options);
  }
}

/// Describes the scenarios in `state`, and leaves in `selected` those that are to be searched.
void add_scenarios(SweepState& state, std::vector<Selected>& selected, const SearchFlags& flags) {
  std::vector<Selected> skipped;
  for (const Selected& each : std::exchange(selected, {})) {
    const Scenario scenario = each.scenario();
    (scenario.skip.empty() ? selected : skipped).push_back(each);
    if (!scenario.skip.empty()) continue;
    const Options options = resolve_options(options_of(scenario), flags);
    CaseInfo info = describe_case(scenario.origin, rules_of(scenario, options), options);
    info.expect_failure = scenario.expect_failure;
    info.known_bug = scenario.known_bug;
    state.cases.push_back({std::move(info)});
    state.coverage.add(scenario);
  }
  for (const Selected& each : skipped) {
    const Scenario scenario = each.scenario();
    state.skipped.push_back({scenario.origin.name, title_of(scenario.origin), scenario.skip});
    state.coverage.add(scenario);
  }
}

/// Completes a state that has only its cases, or gives the saved one that is to be resumed.
SweepState plan(const Arguments& arguments, const Options& options, const Shard& shard,
                SweepState state) {
  state.release = release;
  state.learns = true;
  state.of_program = !arguments.program.empty();
  state.shard = shard.number;
  state.shards = shard.count;
  if (has_given_runs(arguments.search)) state.runs = options.runs;
  if (const auto budget = time_budget(arguments.sweep.duration))
    state.duration = std::chrono::duration<double>(*budget).count();
  const bool has_hints = !files_with_extension(options.out, ".trace").empty() ||
                         !files_with_extension(options.regressions, ".trace").empty();
  for (CaseState& case_state : state.cases) case_state.hinted = !has_hints;

  const fs::path path = fs::path(options.out) / state.file_name();
  if (std::error_code error;
      arguments.sweep.resume && !options.out.empty() && fs::exists(path, error)) {
    SweepState saved = load_sweep(path);
    state.seed = options.seed.value_or(saved.seed);
    state.learns = saved.learns;
    if (const std::string why = mismatch(saved, state); !why.empty())
      throw InputError(
          fmt::format("{}: cannot resume, since this is another sweep: {}", path.string(), why));
    saved.duration = state.duration;
    saved.of_program = state.of_program;
    saved.skipped = state.skipped;
    // The runs of release 0.1.0 kept no marks, so a check that they ran would seem not to have.
    if (!saved.coverage.cases.empty()) saved.coverage = state.coverage;
    // A worker knows a case by the very bytes of its name.
    for (std::size_t index = 0; index < saved.cases.size(); ++index)
      saved.cases[index].info.name = state.cases[index].info.name;
    return saved;
  }
  if (arguments.sweep.resume) print_error("there is nothing to resume, so the sweep starts afresh");
  if (shard.count > 1 && !options.seed && !shard.seed)
    print_error("warning: without the same --seed in every shard, they cannot be merged");
  state.seed = options.seed.value_or(shard.seed.value_or(random_seed()));
  return state;
}

}  // namespace

int sweep_command(const Arguments& arguments) {
  if (arguments.paths.empty() == arguments.program.empty())
    throw InputError("name either scenario files, or a program after two dashes");
  if (arguments.program.empty() && !arguments.search.faults.empty())
    throw InputError("--faults is for a program; a scenario names its faults in its file");
  if (const SearchFlags& flags = arguments.search;
      arguments.program.empty() &&
      (flags.private_files || flags.recover || flags.disk || flags.max_disk))
    throw InputError("--private-files, --recover, --disk and --max-disk are for a program");
  if (!arguments.program.empty() && !arguments.coverage.empty())
    throw InputError("--coverage is for scenario files, and not for a program");
  if (arguments.sweep.tests && arguments.program.empty())
    throw InputError("--tests is for a program");
  if (!arguments.sweep.tests && (!arguments.suite.filters.empty() || arguments.suite.real_files))
    throw InputError("--filter and --real-files are for --tests");
  const Options options = resolve_options({}, arguments.search);
  const Shard shard = read_shard(arguments.sweep.shard, options.out);
  if (shard.count > 1 && options.strategy == "exhaustive")
    throw InputError("the exhaustive strategy cannot be sharded");
  Results results(arguments);
  WorkerOptions workers{
      .work = {}, .size = count_workers(arguments.jobs), .limits = limits_of(arguments)};

  SweepState state;
  std::vector<Selected> selected;
  if (arguments.program.empty()) {
    selected = select_scenarios(arguments, results);
    add_scenarios(state, selected, arguments.search);
    workers.work = [&](std::size_t /*index*/) { work_on_scenarios(selected, arguments); };
  } else {
    (arguments.sweep.tests ? add_test_cases : add_program_cases)(state, arguments, workers,
                                                                 results);
  }
  if (state.cases.empty() && state.skipped.empty()) return results.finish();

  FolderLock lock(options.out);
  state = plan(arguments, options, shard, std::move(state));
  lock.claim(state);
  std::fputs(fmt::format(
                 "sweeping {} on {}{}, seed {}\n", counted(state.cases.size(), "case"),
                 counted(workers.size, "worker"),
                 shard.count == 1 ? "" : fmt::format(", shard {} of {}", shard.number, shard.count),
                 state.seed)
                 .c_str(),
             stderr);
  for (const std::string& error : sweep(state, workers, options.out)) {
    results.add_error(error);
  }
  SweepResults sweep_results(results, arguments, state, options.out);
  std::size_t elsewhere = 0;
  for (std::size_t index = 0; index < state.cases.size(); ++index) {
    if (state.own_batches(index) == 0) {
      ++elsewhere;
      continue;
    }
    sweep_results.add(index, state.cases[index],
                      {state.seed, state.is_finished(index), shard.count == 1, state.of_program});
  }
  if (elsewhere != 0)
    print_error(fmt::format("this shard left {} to the others, with too few runs to share",
                            counted(elsewhere, "case")));
  return sweep_results.finish();
}

}  // namespace heddle::detail
