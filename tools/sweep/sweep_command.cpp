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

void work_on_scenarios(const std::vector<Selected>& selected, const SearchFlags& flags) {
  SupervisorLink* supervisor = SupervisorLink::find();
  if (supervisor == nullptr) return;
  for (SweepWorker worker(*supervisor);;) {
    const Scenario scenario = selected.at(worker.next_job().index).scenario();
    const Options options = resolve_options(options_of(scenario), flags);
    SupervisedRunner runner = runner_of(scenario, rules_of(scenario, options), {supervisor});
    worker.work_on(scenario.origin.name, {runner, scenario.origin, ""}, options);
  }
}

std::vector<CaseInfo> cases_of(const std::vector<Selected>& selected, const SearchFlags& flags) {
  std::vector<CaseInfo> cases;
  for (const Selected& each : selected) {
    const Scenario scenario = each.scenario();
    const Options options = resolve_options(options_of(scenario), flags);
    cases.push_back(describe_case(scenario.origin, rules_of(scenario, options), options));
    cases.back().expect_failure = scenario.expect_failure;
  }
  return cases;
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

/// Gives the program's cases. If they cannot be searched, they go to `results` instead.
std::vector<CaseInfo> use_program_as_worker(const Arguments& arguments, WorkerOptions& workers,
                                            Results& results) {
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
  if (second.empty()) return cases;
  for (const CaseInfo& info : cases) {
    Result result;
    result.report.name = info.name;
    result.report.digest = digest_text(0);
    report_no_verdict(result.report, info.title, second_program_reason(second));
    results.add(std::move(result));
  }
  return {};
}

SweepState plan(const Arguments& arguments, const Options& options, const Shard& shard,
                std::vector<CaseInfo> cases) {
  SweepState state;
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
  for (CaseInfo& info : cases)
    state.cases.push_back({.info = std::move(info), .hinted = !has_hints});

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
  const Options options = resolve_options({}, arguments.search);
  const Shard shard = read_shard(arguments.sweep.shard, options.out);
  if (shard.count > 1 && options.strategy == "exhaustive")
    throw InputError("the exhaustive strategy cannot be sharded");
  Results results(arguments);
  WorkerOptions workers{
      .work = {}, .size = count_workers(arguments.sweep.jobs), .limits = limits_of(arguments)};

  const std::vector<Selected> selected =
      arguments.program.empty() ? select_scenarios(arguments, results) : std::vector<Selected>();
  workers.work = [&] { work_on_scenarios(selected, arguments.search); };
  std::vector<CaseInfo> cases = arguments.program.empty()
                                    ? cases_of(selected, arguments.search)
                                    : use_program_as_worker(arguments, workers, results);
  if (cases.empty()) return results.finish();

  FolderLock lock(options.out);
  SweepState state = plan(arguments, options, shard, std::move(cases));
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
  std::size_t elsewhere = 0;
  for (std::size_t index = 0; index < state.cases.size(); ++index) {
    if (state.own_batches(index) == 0) {
      ++elsewhere;
      continue;
    }
    results.add(
        result_of(state.cases[index],
                  {state.seed, state.is_finished(index), shard.count == 1, state.of_program},
                  options.out, arguments.command));
  }
  if (elsewhere != 0)
    print_error(fmt::format("this shard left {} to the others, with too few runs to share",
                            counted(elsewhere, "case")));
  return results.finish();
}

}  // namespace heddle::detail
