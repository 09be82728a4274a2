#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "check/report_text.hpp"
#include "check/roll_call.hpp"
#include "check/settings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "format/files.hpp"
#include "interpreter/run_scenario.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "sweep/coordinator.hpp"
#include "sweep/folder_lock.hpp"
#include "sweep/shard.hpp"
#include "sweep/sweep_results.hpp"
#include "sweep/worker.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

std::size_t count_workers(const std::optional<std::string>& flag) {
  constexpr std::size_t most = 1024;
  cpu_set_t allowed;
  // What a batch system has granted, which may be far less than the machine has.
  if (!flag) return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const std::uint64_t workers = parse_count(*flag, "--jobs", 1);
  if (workers > most) throw InputError(fmt::format("--jobs: the limit is {}", most));
  return workers;
}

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

std::function<void()> work_in_program(const Arguments& arguments, const std::string& roll) {
  Variables variables = variables_for_program(arguments);
  variables[command_folder_variable] = starting_folder();
  variables[roll_call_variable] = roll;
  return [&arguments, variables] {
    // A test runner's own report means nothing here, and a trace keeps a plain program's output.
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    exec_program(arguments.program, variables);
  };
}

/// Adds the program's cases to `state`. If they cannot be searched, they go to `results` instead.
void use_program_as_worker(SweepState& state, const Arguments& arguments, WorkerOptions& workers,
                           Results& results) {
  if (!arguments.coverage.empty())
    throw InputError("--coverage is for scenario files, and not for a program");
  const std::string& program = arguments.program[0];
  if (!could_hold(program, worker_variable)) {
    throw InputError(program +
                     " was neither built with heddle-cc or heddle-c++ nor has a check, so "
                     "heddle cannot control it");
  }
  // Only while its cases are listed does a script run to its end.
  const RollCall roll;
  workers.work = work_in_program(arguments, roll.path());
  std::vector<CaseInfo> cases = list_cases(workers);
  workers.work = work_in_program(arguments, "");
  if (cases.empty()) throw InputError("nothing to run: " + program + " ran no check");
  const std::string second = roll.second_program();
  if (second.empty()) {
    std::set<std::string> names;
    for (CaseInfo& info : cases) {
      names.insert(info.name);
      state.cases.push_back({std::move(info)});
    }
    results.add_warnings(unmatched_program_traces(arguments, names));
    return;
  }
  for (const CaseInfo& info : cases) {
    Result result;
    result.report.name = info.name;
    result.report.digest = digest_text(0);
    report_no_verdict(result.report, info.title, second_program_reason(second));
    results.add(std::move(result));
  }
}

/// Completes a state that has only its cases, or gives the saved one that is to be resumed.
SweepState plan(const Arguments& arguments, const Options& options, const Shard& shard,
                SweepState state) {
  state.release = release;
  state.of_program = !arguments.program.empty();
  state.shard = shard.number;
  state.shards = shard.count;
  if (arguments.search.runs || !environment("HEDDLE_RUNS").empty()) state.runs = options.runs;
  if (arguments.sweep.duration) {
    state.duration =
        std::chrono::duration<double>(duration_flag("--for", *arguments.sweep.duration)).count();
    if (state.duration == 0) throw InputError("--for is 0, which would check nothing");
  }
  const bool has_hints = !files_with_extension(options.out, ".trace").empty() ||
                         !files_with_extension(options.regressions, ".trace").empty();
  for (CaseState& case_state : state.cases) case_state.hinted = !has_hints;

  const fs::path path = fs::path(options.out) / state.file_name();
  if (std::error_code error;
      arguments.sweep.resume && !options.out.empty() && fs::exists(path, error)) {
    SweepState saved = load_sweep(path);
    state.seed = options.seed.value_or(saved.seed);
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
  const Options options = resolve_options({}, arguments.search);
  const Shard shard = read_shard(arguments.sweep.shard, options.out);
  if (shard.count > 1 && options.strategy == "exhaustive")
    throw InputError("the exhaustive strategy cannot be sharded");
  Results results(arguments);
  WorkerOptions workers{
      .work = {}, .size = count_workers(arguments.sweep.jobs), .limits = limits_of(arguments)};

  SweepState state;
  std::vector<Selected> selected;
  if (arguments.program.empty()) {
    selected = select_scenarios(arguments, results);
    add_scenarios(state, selected, arguments.search);
    workers.work = [&] { work_on_scenarios(selected, arguments); };
  } else {
    use_program_as_worker(state, arguments, workers, results);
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
