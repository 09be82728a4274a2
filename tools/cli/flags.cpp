#include <fmt/format.h>
#include <sched.h>

#include "check/settings.hpp"
#include "cli/commands.hpp"
#include "format/input_error.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {

Clock::duration duration_flag(const std::string& flag, const std::string& text) {
  try {
    return Clock::duration(read_duration(text));
  } catch (const BadValue& error) {
    throw InputError(flag + ": " + error.what());
  }
}

std::size_t count_workers(const std::optional<std::string>& flag) {
  constexpr std::size_t most = 1024;
  cpu_set_t allowed;
  // What a batch system has granted, which may be far less than the machine has.
  if (!flag) return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const std::uint64_t workers = parse_count(*flag, "--jobs", 1);
  if (workers > most) throw InputError(fmt::format("--jobs: the limit is {}", most));
  return workers;
}

std::optional<Clock::duration> time_budget(const std::optional<std::string>& flag) {
  if (!flag) return std::nullopt;
  const Clock::duration budget = duration_flag("--for", *flag);
  if (budget.count() == 0) throw InputError("--for is 0, which would check nothing");
  return budget;
}

bool has_given_runs(const SearchFlags& flags) {
  return flags.runs || !environment("HEDDLE_RUNS").empty();
}

Options resolve_options(Options options, const SearchFlags& flags) {
  apply_environment(options);
  if (flags.seed) options.seed = parse_count(*flags.seed, "--seed", 0);
  if (flags.runs) options.runs = parse_count(*flags.runs, "--runs", 1);
  if (flags.max_steps) options.max_steps = parse_count(*flags.max_steps, "--max-steps", 1);
  if (flags.strategy) options.strategy = *flags.strategy;
  if (flags.memory) options.memory = *flags.memory;
  if (flags.out) options.out = *flags.out;
  if (flags.regressions) options.regressions = *flags.regressions;
  if (flags.preemption_bound)
    options.preemption_bound = parse_count(*flags.preemption_bound, "--preemption-bound", 0);
  if (flags.shrink_runs) options.shrink_runs = parse_count(*flags.shrink_runs, "--shrink-runs", 0);
  if (flags.suppressions) options.suppressions = *flags.suppressions;
  for (const std::string& list : flags.faults) apply_fault_list(options, list, "--faults");
  if (flags.max_stall) options.max_stall = duration_flag("--max-stall", *flags.max_stall);
  if (flags.cpus) options.cpus = parse_cpus(*flags.cpus, "--cpus");
  if (flags.max_disk) options.max_disk = parse_count(*flags.max_disk, "--max-disk, in MiB,", 1);
  if (flags.no_races) options.races = false;
  if (flags.duration) options.time_budget = time_budget(flags.duration);
  if (flags.duration && !has_given_runs(flags)) options.runs = unlimited_runs;
  validate(options);
  return options;
}

Overrides merge_overrides(Overrides earlier, const std::vector<std::string>& with) {
  for (const std::string& setting : with) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--with needs KEY=VALUE, not \"{}\"", setting));
    }
    const std::string key = folded(setting.substr(0, equals));
    std::erase_if(earlier, [&](const auto& entry) { return entry.first == key; });
    earlier.emplace_back(key, setting.substr(equals + 1));
  }
  return earlier;
}

}  // namespace heddle::detail
