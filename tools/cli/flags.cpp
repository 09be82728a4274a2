#include <fmt/format.h>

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

Options resolve_options(Options options, const SearchFlags& flags) {
  apply_environment(options);
  if (flags.seed) options.seed = parse_count(*flags.seed, "--seed", 0);
  if (flags.runs) options.runs = parse_count(*flags.runs, "--runs", 1);
  if (flags.max_steps) options.max_steps = parse_count(*flags.max_steps, "--max-steps", 1);
  if (flags.strategy) options.strategy = *flags.strategy;
  if (flags.out) options.out = *flags.out;
  if (flags.regressions) options.regressions = *flags.regressions;
  if (flags.preemption_bound)
    options.preemption_bound = parse_count(*flags.preemption_bound, "--preemption-bound", 0);
  if (flags.suppressions) options.suppressions = *flags.suppressions;
  for (const std::string& list : flags.faults) apply_fault_list(options, list, "--faults");
  if (flags.max_stall) options.max_stall = duration_flag("--max-stall", *flags.max_stall);
  if (flags.cpus) options.cpus = parse_cpus(*flags.cpus, "--cpus");
  if (flags.max_disk) options.max_disk = parse_count(*flags.max_disk, "--max-disk, in MiB,", 1);
  if (flags.no_races) options.races = false;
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
