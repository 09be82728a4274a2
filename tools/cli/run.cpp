#include "check/settings.hpp"
#include "check/warnings.hpp"
#include "cli/interruption.hpp"
#include "cli/program.hpp"
#include "cli/search_pool.hpp"
#include "cli/selection.hpp"
#include "interpreter/run_scenario.hpp"
#include "render/words.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

void add_to_coverage(Coverage& coverage, std::size_t index, const Scenario& scenario,
                     const Investigation& found) {
  RunCounts counts;
  // A saved failure that happens again is a run, though not one of the search.
  counts.runs = std::max<std::uint64_t>(found.report.runs, found.reach.empty() ? 0 : 1);
  counts.situations = {found.report.sometimes.begin(), found.report.sometimes.end()};
  counts.reach = found.reach;
  coverage.add(index, counts);
  if (found.report.passed() && !found.report.failure)
    coverage.require_reach(index, counts, named_faults(scenario.rules));
}

}  // namespace

int run_command(const Arguments& arguments) {
  const Options common = resolve_options({}, arguments.search);
  // One seed for all, so that one number repeats the whole command.
  const std::uint64_t seed = common.seed.value_or(random_seed());
  const ProcessLimits limits = limits_of(arguments);
  Results results(arguments, Results::Passes::on_one_line);
  CoverageMap map;
  Coverage coverage(map);
  const std::vector<Selected> all = select_scenarios(arguments, results);
  SearchPool pool({counted(all.size(), "case"), seed, all.size(), common.time_budget});
  for (std::size_t index = 0; index < all.size(); ++index) {
    attempt(results, [&] {
      const Scenario scenario = all[index].scenario();
      Options options = resolve_options(options_of(scenario), arguments.search);
      options.seed = seed;
      options.time_budget = pool.share_of_time(all.size() - index);
      map.add(scenario);
      if (!scenario.skip.empty()) return results.add(result_of(skipped_report(scenario)));
      if (is_interrupted())
        return results.add_unprinted(unstarted_report(scenario.origin.name, seed));
      const auto work = [&](SupervisorLink* supervisor) {
        return run_scenario(scenario, options, arguments.command, supervisor,
                            !arguments.coverage.empty());
      };
      results.investigate([&] {
        Investigation found =
            is_being_debugged()
                ? work(nullptr)
                : pool.search({scenario.origin.name, options.runs, work_of(work, limits)});
        add_to_coverage(coverage, map.cases.size() - 1, scenario, found);
        return found;
      });
    });
  }
  results.add_coverage(coverage);
  return results.finish();
}

}  // namespace heddle::detail
