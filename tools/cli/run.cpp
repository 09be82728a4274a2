#include "check/settings.hpp"
#include "cli/selection.hpp"
#include "interpreter/run_scenario.hpp"

namespace heddle::detail {

int run_command(const Arguments& arguments) {
  // One seed for all, so that one number repeats the whole command.
  const std::uint64_t seed = resolve_options({}, arguments.search).seed.value_or(random_seed());
  Results results(arguments.format);
  for (const Selected& selected : select_scenarios(arguments, results)) {
    attempt(results, [&] {
      const Scenario scenario = selected.scenario();
      Options options = resolve_options(options_of(scenario), arguments.search);
      options.seed = seed;
      Investigation investigation = run_scenario(scenario, options, arguments.command);
      results.add(std::move(investigation.report));
      for (const std::string& error : investigation.errors) {
        complain(error);
        results.refuse();
      }
    });
  }
  return results.finish();
}

}  // namespace heddle::detail
