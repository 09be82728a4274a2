#include "cli/program.hpp"
#include "cli/program_search.hpp"
#include "cli/results.hpp"
#include "cli/search_pool.hpp"
#include "exec/protocol.hpp"
#include "suite/frameworks.hpp"

namespace heddle::detail {

int exec_command(const Arguments& arguments) {
  if (arguments.program.empty())
    throw InputError("name the program after two dashes: heddle exec -- PROGRAM [ARGS]");
  Variables variables = variables_for_program(arguments);
  const ProcessLimits limits = limits_of(arguments);
  require_plain(arguments.program[0]);
  const Framework framework = framework_of(arguments.program[0]);
  if (asks_for_listing(arguments.program, framework)) exec_program(arguments.program, {});
  variables[framework_variable] = framework_names[static_cast<std::size_t>(framework)];

  Results results(arguments);
  const std::string name = name_of_command(arguments.program);
  const Options options = resolve_options({}, arguments.search);
  SearchPool pool({name, std::stoull(variables["HEDDLE_SEED"]), 1, options.time_budget});
  results.investigate([&] {
    Investigation found =
        pool.search({name, options.runs, search_of_program(arguments.program, variables, limits)});
    results.add_warnings(unmatched_program_traces(arguments, {found.report.name}));
    return found;
  });
  return results.finish();
}

}  // namespace heddle::detail
