#include "check/settings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "interpreter/run_scenario.hpp"

namespace heddle::detail {

int run_command(const Arguments& arguments) {
  // One seed for all, so that one number repeats the whole command.
  const std::uint64_t seed = resolve_options({}, arguments.search).seed.value_or(random_seed());
  const ProcessLimits limits = limits_of(arguments);
  Results results(arguments);
  for (const Selected& selected : select_scenarios(arguments, results)) {
    results.investigate([&] {
      const Scenario scenario = selected.scenario();
      Options options = resolve_options(options_of(scenario), arguments.search);
      options.seed = seed;
      return isolate(
          [&](SupervisorLink* supervisor) {
            return run_scenario(scenario, options, arguments.command, supervisor);
          },
          limits);
    });
  }
  return results.finish();
}

}  // namespace heddle::detail
