#include "check/settings.hpp"
#include "check/warnings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "interpreter/run_scenario.hpp"

namespace heddle::detail {

int run_command(const Arguments& arguments) {
  // One seed for all, so that one number repeats the whole command.
  const std::uint64_t seed = resolve_options({}, arguments.search).seed.value_or(random_seed());
  const ProcessLimits limits = limits_of(arguments);
  Results results(arguments, Results::Passes::on_one_line);
  CoverageMap map;
  Coverage coverage(map);
  for (const Selected& selected : select_scenarios(arguments, results)) {
    results.investigate([&]() -> Investigation {
      const Scenario scenario = selected.scenario();
      Options options = resolve_options(options_of(scenario), arguments.search);
      options.seed = seed;
      map.add(scenario);
      if (!scenario.skip.empty()) return {skipped_report(scenario), {}};
      Investigation found = isolate(
          [&](SupervisorLink* supervisor) {
            return run_scenario(scenario, options, arguments.command, supervisor,
                                !arguments.coverage.empty());
          },
          limits);
      RunCounts counts;
      // A saved failure that happens again is a run, though not one of the search.
      counts.runs = std::max<std::uint64_t>(found.report.runs, found.reach.empty() ? 0 : 1);
      counts.situations = {found.report.sometimes.begin(), found.report.sometimes.end()};
      counts.reach = found.reach;
      const std::size_t index = map.cases.size() - 1;
      coverage.add(index, counts);
      if (found.report.passed() && !found.report.failure)
        coverage.require_reach(index, counts, named_faults(scenario.rules));
      return found;
    });
  }
  results.add_coverage(coverage);
  return results.finish();
}

}  // namespace heddle::detail
