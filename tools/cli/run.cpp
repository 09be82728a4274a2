#include "check/settings.hpp"
#include "cli/commands.hpp"
#include "cli/load.hpp"
#include "interpreter/run_scenario.hpp"
#include "reader/scenario_files.hpp"

namespace heddle::detail {

int run_command(const Arguments& arguments) {
  const Overrides overrides = merge_overrides({}, arguments.with);
  // One seed for all, so that one number repeats the whole command.
  const std::uint64_t seed = resolve_options({}, arguments.search).seed.value_or(random_seed());
  Results results(arguments.format);

  std::vector<std::filesystem::path> files;
  for (const std::string& path : arguments.paths) {
    attempt(results,
            [&] { std::ranges::move(find_scenario_files(path), std::back_inserter(files)); });
  }
  for (const std::filesystem::path& file : files) {
    attempt(results, [&] {
      const auto scenario = load_scenario({.kind = "scenario",
                                           .name = "",
                                           .file = file,
                                           .text = read_scenario_file(file),
                                           .with = overrides},
                                          results);
      if (!scenario) return;
      Options options = resolve_options(options_of(*scenario), arguments.search);
      options.seed = seed;
      Investigation investigation = run_scenario(*scenario, options, arguments.command);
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
