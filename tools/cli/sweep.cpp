#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "check/settings.hpp"
#include "check/supervisor.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "cli/sweep_results.hpp"
#include "format/files.hpp"
#include "interpreter/run_scenario.hpp"
#include "render/words.hpp"
#include "sweep/foreman.hpp"
#include "sweep/shard.hpp"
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
  while (is_supervised()) {
    const Scenario scenario = selected.at(next_job().index).scenario();
    const Options options = resolve_options(options_of(scenario), flags);
    BodyRunner runner = runner_of(scenario, rules_of(scenario, options));
    work_on(scenario.origin.name, {runner, scenario.origin, ""}, options);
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

std::vector<CaseInfo> hire_program(const Arguments& arguments, Crew& crew) {
  const std::string& program = arguments.program[0];
  if (!could_hold(program, worker_variable)) {
    throw InputError(program +
                     " was neither built with heddle-cc or heddle-c++ nor has a check, so "
                     "heddle cannot control it");
  }
  crew.always_precise = could_be_plain(program);
  crew.work = [&arguments, variables = variables_for_program(arguments)] {
    // A test runner's own report means nothing here, and a trace keeps a plain program's output.
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    become(arguments.program, variables);
  };
  std::vector<CaseInfo> cases = list_cases(crew);
  if (cases.empty()) throw InputError("nothing to run: " + program + " ran no check");
  return cases;
}

Ledger plan(const Arguments& arguments, const Options& options, const Shard& shard,
            std::vector<CaseInfo> cases) {
  Ledger ledger;
  ledger.release = release;
  ledger.shard = shard.number;
  ledger.shards = shard.count;
  if (arguments.search.runs || !environment("HEDDLE_RUNS").empty()) ledger.runs = options.runs;
  if (arguments.sweep.duration) {
    ledger.duration =
        std::chrono::duration<double>(duration_flag("--for", *arguments.sweep.duration)).count();
    if (ledger.duration == 0) throw InputError("--for is 0, which would check nothing");
  }
  const bool has_hints = !files_with_extension(options.out, ".trace").empty() ||
                         !files_with_extension(options.regressions, ".trace").empty();
  for (CaseInfo& info : cases)
    ledger.accounts.push_back({.info = std::move(info), .hinted = !has_hints});

  const fs::path path = fs::path(options.out) / ledger.file_name();
  if (std::error_code error;
      arguments.sweep.resume && !options.out.empty() && fs::exists(path, error)) {
    Ledger saved = load_ledger(path);
    ledger.seed = options.seed.value_or(saved.seed);
    if (const std::string why = mismatch(saved, ledger); !why.empty())
      throw InputError(
          fmt::format("{}: cannot resume, since this is another sweep: {}", path.string(), why));
    saved.duration = ledger.duration;
    return saved;
  }
  if (arguments.sweep.resume) complain("there is nothing to resume, so the sweep starts afresh");
  if (shard.count > 1 && !options.seed && !shard.seed)
    complain("warning: without the same --seed in every shard, they cannot be merged");
  ledger.seed = options.seed.value_or(shard.seed.value_or(random_seed()));
  return ledger;
}

}  // namespace

int sweep_command(const Arguments& arguments) {
  if (arguments.paths.empty() == arguments.program.empty())
    throw InputError("name either scenario files, or a program after two dashes");
  const Options options = resolve_options({}, arguments.search);
  const Shard shard = read_shard(arguments.sweep.shard);
  if (shard.count > 1 && options.strategy == "exhaustive")
    throw InputError("the exhaustive strategy cannot be sharded");
  Results results(arguments);
  Crew crew{
      .work = {}, .size = count_workers(arguments.sweep.jobs), .patience = patience_of(arguments)};

  const std::vector<Selected> selected =
      arguments.program.empty() ? select_scenarios(arguments, results) : std::vector<Selected>();
  crew.work = [&] { work_on_scenarios(selected, arguments.search); };
  std::vector<CaseInfo> cases = arguments.program.empty() ? cases_of(selected, arguments.search)
                                                          : hire_program(arguments, crew);
  if (cases.empty()) return results.finish();

  Ledger ledger = plan(arguments, options, shard, std::move(cases));
  std::fputs(fmt::format(
                 "sweeping {} on {}{}, seed {}\n", counted(ledger.accounts.size(), "case"),
                 counted(crew.size, "worker"),
                 shard.count == 1 ? "" : fmt::format(", shard {} of {}", shard.number, shard.count),
                 ledger.seed)
                 .c_str(),
             stderr);
  for (const std::string& error : sweep(ledger, crew, options.out)) {
    results.refuse(error);
  }
  std::size_t elsewhere = 0;
  for (std::size_t index = 0; index < ledger.accounts.size(); ++index) {
    if (ledger.own_batches(index) == 0) {
      ++elsewhere;
      continue;
    }
    results.add(result_of(ledger.accounts[index],
                          {ledger.seed, ledger.is_finished(index), shard.count == 1}, options.out,
                          arguments.command));
  }
  if (elsewhere != 0)
    complain(fmt::format("this shard left {} to the others, with too few runs to share",
                         counted(elsewhere, "case")));
  return results.finish();
}

}  // namespace heddle::detail
